"""The refactorings of a function, as edits of its file."""

import ast
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import chain

from burnish.quality.model.finding import Edit, Fix
from burnish.quality.model.options import Thresholds
from burnish.quality.refactoring.blocks import Block
from burnish.quality.refactoring.choosing import best_blocks
from burnish.quality.refactoring.comprehensions import comprehensions
from burnish.quality.refactoring.draft import Draft, Splice, spliced
from burnish.quality.refactoring.extraction import Extraction
from burnish.quality.refactoring.guards import guard_clauses
from burnish.quality.refactoring.home import home_for, responses_of
from burnish.quality.refactoring.merging import merged_conditions
from burnish.quality.refactoring.naming import free_name, names_for
from burnish.quality.refactoring.sizes import Sizes
from burnish.quality.refactoring.variables import Variables
from burnish.quality.semantic.tree import Function
from burnish.quality.syntax.parsing import ParsedModule, parse_module
from burnish.quality.syntax.source import Source

Transform = Callable[[Draft], Iterator[Splice]]

IN_PLACE: dict[str, tuple[str, Transform]] = {
    "merge": ("merge the conditions of `{}`", merged_conditions),
    "guard": ("use guard clauses in `{}`", guard_clauses),
    "comprehension": ("use a comprehension in `{}`", comprehensions),
}
_SHADOWING = re.compile(
    r"^(?:def|class) (?:set|len)\b|^\s*(?:set|len) = |(?:\bas|import.*) (?:set|len)\b", re.MULTILINE
)
_MAX_STEPS = 16
_MAX_BLOCKS = 3


@dataclass(frozen=True)
class Refactoring:
    """`placeholder` is the name of a new function."""

    kind: str
    fix: Fix
    placeholder: str = ""


@dataclass(frozen=True)
class Target:
    """A function in one version of its file, whose lines may be `width` long.

    With a `part`, as in `SIZE_RULES`, it is that part of the penalty which must fall.
    """

    module: ParsedModule
    function: Function
    limits: Thresholds
    width: int
    part: str = ""

    def draft(self) -> Draft:
        return Draft.of(self.module.source, self.function, self.width)

    def penalty(self, draft: Draft) -> float:
        return draft.tree.get(Sizes).whole.penalty(self.limits, self.part)

    def blocks(self, draft: Draft) -> list[Block]:
        return best_blocks(draft, self.limits, self.part, responses_of(self.module))

    def after(self, splices: list[Splice]) -> "Target":
        """Raises SyntaxError where a layout was too odd to follow."""
        module = parse_module(Source("\n".join(spliced(self.module.source.lines, splices))))
        line = self.function.lineno
        line += sum(len(it.lines) for it in splices if it.last < it.first <= line)
        function = next(it.node for it in module.functions if it.node.lineno == line)
        return replace(self, module=module, function=function)

    def fix(self, title: str, lines: list[str], *, is_safe: bool = False) -> Fix:
        """One edit. It ends within a line, as the file or a notebook's cell may."""
        old = self.module.source.lines
        head = next(at for at, (a, b) in enumerate(zip(old, lines, strict=False)) if a != b)
        pairs = enumerate(zip(old[:head:-1], lines[:head:-1], strict=False))
        tail = next((at for at, (a, b) in pairs if a != b), min(len(old), len(lines)) - head - 1)
        text, last = "\n".join(lines[head : len(lines) - tail]), len(old) - tail
        return Fix(title, (Edit(head + 1, 1, last, len(old[last - 1]) + 1, text),), is_safe)


def refactorings_for(target: Target) -> Iterator[Refactoring]:
    """Those that should lower its penalty: in place, and then the best few extractions."""
    draft = target.draft()
    simple = [it for kind, how in IN_PLACE.items() for it in _in_place(target, draft, kind, *how)]
    yield from simple or _in_place(target, draft, "flatten", "flatten `{}`", _any_step)
    for block in target.blocks(draft):
        if extraction := _extracted(target, draft, block):
            yield extraction


def _any_step(draft: Draft) -> Iterator[Splice]:
    return chain.from_iterable(transform(draft) for _, transform in IN_PLACE.values())


def _in_place(
    target: Target, draft: Draft, kind: str, title: str, transform: Transform
) -> Iterator[Refactoring]:
    """Wherever it applies in the function; then, if that is not safe, only where it is."""
    for only_safe in (False, True):
        after, is_safe = _repeated(draft, transform, only_safe=only_safe)
        if target.penalty(after) < target.penalty(draft) and _keeps_strings(draft, after):
            whole = Splice(draft.first, draft.last, after.lines)
            lines = spliced(target.module.source.lines, [whole])
            is_sure = is_safe and not _shadows_builtins(target, draft)
            named = title.format(draft.function.name)
            yield Refactoring(kind, target.fix(named, lines, is_safe=is_sure))
        if is_safe:
            return


def _shadows_builtins(target: Target, draft: Draft) -> bool:
    """Whether `set` or `len`, on which some steps rely, may be something else here."""
    is_local = not draft.tree.get(Variables).local.isdisjoint({"set", "len"})
    return is_local or bool(_SHADOWING.search(target.module.source.text))


def _repeated(draft: Draft, transform: Transform, *, only_safe: bool) -> tuple[Draft, bool]:
    is_safe = True
    for _ in range(_MAX_STEPS):
        splice = next((it for it in transform(draft) if it.safe or not only_safe), None)
        if splice is None:
            break
        try:
            draft, is_safe = draft.after(splice), is_safe and splice.safe
        except SyntaxError:
            break
    return draft, is_safe


def _keeps_strings(before: Draft, after: Draft) -> bool:
    """Quotes nested in an f-string can hide from `Draft` where a string ends."""
    return _strings(before.function) == _strings(after.function)


def _strings(node: ast.AST) -> set[str | bytes]:
    values = (it.value for it in ast.walk(node) if isinstance(it, ast.Constant))
    return {it for it in values if isinstance(it, str | bytes)}


def _extracted(target: Target, draft: Draft, block: Block | None) -> Refactoring | None:
    """The penalty falls in steps, so one block may need one or two more to go with it.

    It is never safe: a call adds a frame to the stack, and a subclass might have the new name.
    """
    now, names, before = target, list[str](), target.penalty(draft)
    while block and len(names) < _MAX_BLOCKS:
        home = home_for(now.module, now.function, draft, block)
        name = free_name(now.module.source.text, names_for(draft, block))
        if home is None or name is None:
            return None
        names.append(name)
        try:
            now = now.after(Extraction(draft, block, home, names[-1]).splices())
        except SyntaxError:
            return None
        strings, draft = _strings(draft.function), now.draft()
        helper = next(it.node for it in now.module.functions if it.node.name == names[-1])
        if not strings <= _strings(draft.function) | _strings(helper):
            return None
        if now.penalty(draft) < before:
            title = f"extract {' and '.join(f'`{it}`' for it in names)} from `{now.function.name}`"
            return Refactoring("extract", target.fix(title, now.module.source.lines), names[0])
        block = next(iter(now.blocks(draft)), None)
    return None
