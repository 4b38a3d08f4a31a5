"""What each occurrence of a name in one text refers to."""

import ast
from functools import cached_property, lru_cache

from burnish.index.lookup import UNKNOWN_VALUE, Definition, value_of
from burnish.index.project import Index
from burnish.index.summary import LOCAL, PACKAGE, UNREAD
from burnish.next_edit.occurrences import NameBlock, Occurrence, occurrences
from burnish.next_edit.referents import Referent, member_of, origin, sole_member
from burnish.quality.linter.summarising import index_text
from burnish.quality.model.options import Thresholds
from burnish.quality.semantic.module import SemanticModel
from burnish.quality.semantic.names import name_of
from burnish.quality.semantic.scope import Scope, with_nested
from burnish.quality.semantic.tree import FUNCTIONS, label_of
from burnish.quality.semantic.units import Unit, pieces_of
from burnish.quality.syntax.parsing import NotJudgedError, parse
from burnish.quality.syntax.source import Source


class Resolver:
    """`path` is the text's path in the index. None is what a name of unknown origin refers to."""

    def __init__(self, index: Index, path: str, text: str) -> None:
        self._project = index
        self.path = path
        self.source = Source(text)
        self.tree = parse(text)
        self._found: dict[str, list[Occurrence]] = {}

    def named(self, name: str) -> list[Occurrence]:
        if name not in self._found:
            self._found[name] = occurrences(self.tree, self.source, name)
        return self._found[name]

    def references(self, wanted: Referent) -> list[Occurrence]:
        return [it for it in self.named(wanted.name) if self.referent(it, wanted.name) == wanted]

    def referent(self, found: Occurrence, name: str) -> Referent | None:
        if found.role == "attribute":
            return self._attribute(found.node, found.block)
        if found.role == "keyword":
            return self._keyword(found, name)
        if found.role == "source":
            return self._imported(found)
        home = found.home
        imports = [it for it in home.bindings if isinstance(it.node, ast.alias)]
        if imports and not imports[0].node.asname:
            return self._imported(found if found in imports else imports[0])
        if not home.bindings and self._project.modules.get(self.path, UNREAD).stars:
            return origin(self._project, Definition("module", self.path), name)
        return self._bound_in(home, name)

    def callee(self, call: ast.Call) -> Referent | None:
        """The function that a call runs: for a class, its `__init__` if the project has that."""
        called = self._called(call)
        made = self._class_of(called)
        return (made and member_of(self._index_of(made.path), made, "__init__")) or called

    def _called(self, call: ast.Call) -> Referent | None:
        name = label_of(call.func) if isinstance(call.func, ast.Name | ast.Attribute) else ""
        found = (
            next((it for it in self.named(name) if it.node is call.func), None) if name else None
        )
        if found is None:
            return None
        if found.role == "use" and name == "cls" and (owner := _class_around(found.block)):
            return Referent(self.path, *_title(owner).rpartition(".")[::2])
        aliases = [it for it in found.home.bindings if isinstance(it.node, ast.alias)]
        is_alias = aliases and found.role == "use"
        return self._imported(aliases[0]) if is_alias else self.referent(found, name)

    def _keyword(self, found: Occurrence, name: str) -> Referent | None:
        called = self.callee(found.holder) if isinstance(found.holder, ast.Call) else None
        if made := self._class_of(called):  # Such as a dataclass, which takes its fields.
            return member_of(self._index_of(made.path), made, name)
        return called.parameter(name) if called else None

    def _class_of(self, named: Referent | None) -> Definition | None:
        if named is None or (
            named.path == self.path and f"class {named.name}" not in self.source.text
        ):
            return None
        classes = self._index_of(named.path).modules.get(named.path, UNREAD).classes
        return (
            Definition("class", named.path, named.qualified) if named.qualified in classes else None
        )

    def _imported(self, found: Occurrence) -> Referent | None:
        if not isinstance(statement := found.holder, ast.ImportFrom):
            return None
        dotted = ".".join([PACKAGE] * statement.level + [statement.module or ""]).rstrip(".")
        module = value_of(self._project, self.path, dotted)
        if module.kind == "module" and self._project.modules.get(module.path) == UNREAD:
            return Referent(module.path, "", found.node.name)  # The index does not read tests.
        return origin(self._project, module, found.node.name)

    def _bound_in(self, home: NameBlock, name: str) -> Referent:
        if isinstance(home.node, ast.ClassDef):
            return self._member(home, name)
        if isinstance(home.node, FUNCTIONS) and home.parent and _takes(home, name):
            return self._bound_in(home.parent, home.node.name).parameter(name)
        return Referent(self.path, _title(home), name)

    def _member(self, owner: NameBlock, name: str) -> Referent:
        return self._inherited(owner, name, "class") or Referent(self.path, _title(owner), name)

    def _inherited(self, owner: NameBlock, name: str, kind: str) -> Referent | None:
        index, title = self._index_of(self.path), _title(owner)
        if title not in index.modules[self.path].classes:
            return None
        start = Definition("super" if kind == "super" else "class", self.path, title)
        return member_of(index, start, name)

    def _attribute(self, node: ast.Attribute, block: NameBlock) -> Referent | None:
        around = _class_around(block)
        match node.value:
            case ast.Name("self" | "cls") if around:
                return self._member(around, node.attr)
            case ast.Call(ast.Name("super")) if around:
                return self._inherited(around, node.attr, "super")
        scope = next((it for it in self._scopes if node in it.tree.position), None)
        name = name_of(scope, node.value) if scope else ""
        index = self._index_of(self.path) if name.startswith(LOCAL) else self._project
        owner = value_of(index, self.path, name)
        if owner.kind == "module":
            return origin(index, owner, node.attr)
        if owner == UNKNOWN_VALUE:
            return index.ask(sole_member, node.attr)
        return member_of(index, owner, node.attr)

    def _index_of(self, path: str) -> Index:
        return self._with_own if path == self.path else self._project

    @cached_property
    def _with_own(self) -> Index:
        """The index holds nothing of a test, a notebook, or a text with no file."""
        if self._project.modules.get(self.path, UNREAD) != UNREAD:
            return self._project
        return Index({**self._project.modules, self.path: index_text(self.source.text)})

    @cached_property
    def _scopes(self) -> list[Scope]:
        lines = self.source.lines
        units = [Unit(piece, lines) for piece in pieces_of(self.tree, lines)]
        model = SemanticModel(units, Thresholds(), frozenset())
        return [scope for unit in units for scope in with_nested(model.scope(unit))]


@lru_cache(maxsize=4)
def resolver_for(index: Index, path: str, text: str) -> Resolver | None:
    """None if the text does not parse. Each key of one name asks about the same few texts."""
    try:
        return Resolver(index, path, text)
    except (SyntaxError, NotJudgedError):
        return None


def _class_around(block: NameBlock) -> NameBlock | None:
    return next((it for it in block.outwards() if isinstance(it.node, ast.ClassDef)), None)


def _takes(function: NameBlock, name: str) -> bool:
    """Whether the name is a parameter that a call can give by keyword."""
    arguments = function.node.args if isinstance(function.node, FUNCTIONS) else None
    named = [*arguments.args, *arguments.kwonlyargs] if arguments else []
    return name not in ("self", "cls") and any(it.arg == name for it in named)


def _title(block: NameBlock) -> str:
    """A class's qualified name. Any other block has its line in it, as two may share a name."""
    nodes = [it.node for it in block.outwards() if it.parent]
    return ".".join(
        it.name
        if isinstance(it, ast.ClassDef)
        else f"{getattr(it, 'lineno', 0)}:{getattr(it, 'col_offset', 0)}"
        for it in reversed(nodes)
    )
