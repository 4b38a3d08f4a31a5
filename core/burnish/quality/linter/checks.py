"""Running every check on a file, and on only what changed in its next version."""

import ast
import threading
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

from burnish.index.project import IndexView, Neighbours
from burnish.quality.linter.dispatch import Dispatch, dispatch
from burnish.quality.linter.flags import finding_of
from burnish.quality.linter.summarising import index_parsed
from burnish.quality.model.finding import Finding
from burnish.quality.model.options import Options, Thresholds
from burnish.quality.model.rule import Rule
from burnish.quality.rules.check import Flag
from burnish.quality.semantic.calls import calls_of, indirect_call
from burnish.quality.semantic.flow import Graph
from burnish.quality.semantic.module import Recorded, SemanticModel
from burnish.quality.semantic.scope import Scope, with_nested
from burnish.quality.semantic.units import Unit, pieces_of
from burnish.quality.syntax.budget import check_budget
from burnish.quality.syntax.parsing import ParsedModule

T = TypeVar("T")
_Found = list[tuple[Rule, Flag]]


class CheckCache:
    """The analysis of the last version of one document."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.module: SemanticModel | None = None
        self.units: dict[object, Unit] = {}
        self.complexities: dict[str, int] = {}
        self.found: dict[Unit, tuple[Recorded, _Found]] = {}


def run_checks(
    parsed: ParsedModule,
    options: Options,
    cache: CheckCache | None,
    *,
    whole_file: bool,
    view: IndexView | None = None,
    is_test: bool = False,
) -> list[Finding]:
    """The findings of Burnish's own checks, in source order.

    Without `whole_file`, the checks that compare one function with others are left out.
    """
    source, thresholds, waivers = parsed.source, options.thresholds, options.suppressions
    cache, neighbours = cache or CheckCache(), Neighbours(view, lambda: index_parsed(parsed))
    checks = dispatch(is_test)
    with cache.lock:
        module = _load(parsed.tree, source.lines, thresholds, cache, neighbours)
        earlier, cache.found = cache.found, {}
        findings = []
        for unit in _within_budget(module.units):
            kept = earlier.get(unit)
            if kept is None or not kept[0].carry_over(module):
                facts = Recorded(module)
                scopes = with_nested(Scope(unit.tree, facts, thresholds, unit.owner))
                kept = (
                    facts,
                    [found for scope in _within_budget(scopes) for found in _check(scope, checks)],
                )
                unit.tree.forget(Graph)
            cache.found[unit] = kept
            standing = [(rule, flag) for rule, flag in kept[1] if not (waivers and flag.waived)]
            findings += [finding_of(rule, flag, unit, source) for rule, flag in standing]
        for check in checks.modules if whole_file else ():
            findings += [finding_of(check.rule, it, unit, source) for unit, it in check.run(module)]
    distinct = {(it.line, it.column, it.rule): it for it in reversed(findings)}
    return [distinct[key] for key in sorted(distinct)]


def model_of(parsed: ParsedModule, cache: CheckCache) -> SemanticModel:
    """A file alone. Its unchanged functions keep their analysis, and their old line numbers."""
    with cache.lock:
        return _load(parsed.tree, parsed.source.lines, Thresholds(), cache, None)


def _load(
    tree: ast.Module,
    lines: Sequence[str],
    thresholds: Thresholds,
    cache: CheckCache,
    neighbours: Neighbours | None,
) -> SemanticModel:
    earlier = cache.units if cache.module and cache.module.thresholds == thresholds else {}
    units: dict[object, Unit] = {}
    copies: Counter[object] = Counter()
    for piece in _within_budget(pieces_of(tree, lines)):
        copies[piece.key] += 1
        key = (piece.key, copies[piece.key])
        units[key] = earlier.get(key) or Unit(piece, lines)
        units[key].move_to(piece)
    cache.units = units
    known = dispatch().known if neighbours else frozenset()
    cache.module = SemanticModel(list(units.values()), thresholds, known, cache.module, neighbours)
    return cache.module


def _check(scope: Scope, checks: Dispatch) -> Iterator[tuple[Rule, Flag]]:
    for check in checks.scopes:
        for flag in check.run(scope):
            yield check.rule, flag
    for kind, node_checks in checks.nodes.items():
        for node in _within_budget(scope.tree.all(kind)):
            for check in node_checks:
                for flag in check.run(scope, node):
                    yield check.rule, flag
    for written in _within_budget(scope.get(calls_of).values()):
        for call in filter(None, (written, indirect_call(scope, written))):
            for check in checks.for_call(call):
                for flag in check.run(scope, call):
                    yield check.rule, flag


def _within_budget(items: Iterable[T]) -> Iterator[T]:
    """Reading the clock takes longer than most checks do."""
    for count, item in enumerate(items, 1):
        if not count % 32:
            check_budget()
        yield item
