"""What all the fixes of one file share: its scopes, and its habits of style."""

import ast
import builtins
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property

from burnish.index.project import IndexView, Neighbours
from burnish.index.summary import UNREAD, IndexedModule
from burnish.quality.fixes.facts import NameUses
from burnish.quality.model.options import Thresholds
from burnish.quality.model.style import Style
from burnish.quality.semantic.indexing import indexed_module
from burnish.quality.semantic.module import Recorded, SemanticModel
from burnish.quality.semantic.scope import Scope, with_nested
from burnish.quality.semantic.tree import Tree
from burnish.quality.semantic.units import Unit, UnitText, pieces_of
from burnish.quality.syntax.parsing import ParsedModule
from burnish.quality.syntax.source import NAME, STRING_OR_COMMENT, indentation

USUAL_LINE_LENGTH = 88
_LONGEST_HABIT = 120
_VARIABLE = re.compile(rf"(?<![\w.]){NAME.pattern}")
_IMPORTED = re.compile(r"^[ \t]*(?:from|import) (\w+)", re.MULTILINE)


class FixedFile:
    """It works nothing out until asked. `read` gives another file's text first, by its path.

    `earlier` has the units of another version of the file, as a `CheckCache` keeps them.
    """

    def __init__(
        self,
        module: ParsedModule,
        style: Style,
        view: IndexView | None,
        read: Callable[[str], tuple[str, object] | None],
        earlier: Mapping[object, Unit],
    ) -> None:
        self.read, self._earlier = read, earlier
        self.module, self.source, self.style, self.view = module, module.source, style, view
        self.uses = NameUses(module)
        self._scopes: dict[ast.AST, list[Scope]] = {}

    @cached_property
    def model(self) -> SemanticModel:
        """For what a function can know of the others. Their nodes may be another version's."""
        (top, *rest), lines = self._pieces, self.source.lines
        units = [
            Unit(top, lines),
            *(self._earlier.get((it.key, 1)) or Unit(it, lines) for it in rest),
        ]

        def own() -> IndexedModule:
            alone = SemanticModel(units, Thresholds(), frozenset())
            return indexed_module([alone.scope(unit) for unit in units], alone.classes)

        return SemanticModel(units, Thresholds(), frozenset(), None, Neighbours(self.view, own))

    def scope_of(self, path: Sequence[ast.AST]) -> Scope:
        """That of the innermost function among a node and its ancestors."""
        model, nodes = self.model, set(path)
        piece = next(it for it in reversed(self._pieces) if it.node in nodes)
        if piece.node not in self._scopes:
            tree = Unit(piece, self.source.lines).tree
            outermost = Scope(tree, Recorded(model), model.thresholds, piece.owner)
            self._scopes[piece.node] = with_nested(outermost)
        return next(it for it in reversed(self._scopes[piece.node]) if it.tree.root in nodes)

    def functions_with(self, text: str) -> Iterator[Tree]:
        """Those whose code has some text."""
        pieces = (it for it in self._pieces[1:] if any(text in str(line) for line in it.key))
        return (Unit(it, self.source.lines).tree for it in pieces)

    @cached_property
    def _pieces(self) -> list[UnitText]:
        return pieces_of(self.module.tree, self.source.lines)

    def names_near(self, scope: Scope) -> set[str]:
        """Those that a new variable must not have."""
        code = STRING_OR_COMMENT.sub(_if_formatted, "\n".join(scope.tree.lines.values()))
        words = _VARIABLE.findall(code if scope.function else self.source.text)
        return {*words, *self.model.scope(self.model.top).bindings.local, *dir(builtins)}

    def has_python(self, minor: int) -> bool:
        """Whether the code may count on Python 3.`minor`. With no target, on what is supported."""
        return (self.style.target or (3, 10)) >= (3, minor)

    def imports(self, package: str) -> bool:
        """Whether this file does."""
        return package in self._packages

    def depends_on(self, package: str) -> bool:
        """Whether any file of the project imports it."""
        modules = self.view.index.modules.values() if self.view else [UNREAD]
        names = (name for module in modules for name in module.imports)
        return self.imports(package) or any(it.partition(".")[0] == package for it in names)

    @cached_property
    def quote(self) -> str:
        short = Counter(it[0][0] for it in self._tokens if it[0][:3] not in ('"""', "'''"))
        return self.style.quote or ("'" if short["'"] > short['"'] else '"')

    @cached_property
    def step(self) -> str:
        """One level of indentation."""
        margins = (indentation(self.source.lines[n - 1]) for n in self.module.statement_lines)
        return next(filter(None, margins), "    ")

    @cached_property
    def line_length(self) -> int:
        """The project's, or else as long as the file's lines get."""
        lengths = (len(line) for line in self.source.lines if len(line) <= _LONGEST_HABIT)
        return self.style.line_length or max(USUAL_LINE_LENGTH, *lengths, 0)

    @cached_property
    def lines_in_strings(self) -> frozenset[int]:
        """Those that start within one."""
        long = (it for it in self._tokens if "\n" in it[0])
        spans = ([self.source.position(at)[0] for at in it.span()] for it in long)
        return frozenset(line for first, last in spans for line in range(first + 1, last + 1))

    @cached_property
    def _tokens(self) -> list[re.Match[str]]:
        return list(STRING_OR_COMMENT.finditer(self.source.text))

    @cached_property
    def _packages(self) -> set[str]:
        return set(_IMPORTED.findall(self.source.text))


def _if_formatted(token: re.Match[str]) -> str:
    return token[0] if "{" in token[0] else ""
