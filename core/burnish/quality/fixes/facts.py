"""What a whole module says of its names, worked out once for all of its fixes."""

import ast
import re
from collections import Counter
from functools import cached_property

from burnish.quality.semantic.site import last_name
from burnish.quality.semantic.tree import child_fields
from burnish.quality.syntax.parsing import ParsedModule
from burnish.quality.syntax.source import NAME, STRING_OR_COMMENT

# With these, code can reach a name without spelling it.
_REFLECTION = re.compile(
    r"\b(?:globals|locals|vars|eval|exec|dir|compile)\b(?<!\.compile)(?<!\.eval)\s*\("
    r"|\b(?:__builtins__|builtins|__globals__|f_globals|f_locals|__main__['\"]\s*[\])])"
    r"|(?:\bsys\.|\bimport\b.*)modules\b|\b(?:doctest|timeit|cProfile|pdb|interact|embed)\b|\bimport\s+\*"
)
_DOCTEST = re.compile(r"^[ \t]*(?:>>>|\.\.\.) .*", re.MULTILINE)
_TYPE_COMMENT = re.compile(r"#\s*type:")


class NameUses:
    """Scopes are not told apart: a name that is bound or read anywhere counts everywhere."""

    def __init__(self, module: ParsedModule) -> None:
        self._module = module

    @cached_property
    def _nodes(self) -> list[ast.AST]:
        # Twice as quick as `ast.walk`, and without the contexts and operators.
        nodes: list[ast.AST] = [self._module.tree]
        for node in nodes:
            kind: type = type(node)
            for name in child_fields(kind):
                value = getattr(node, name, None)
                if type(value) is list:
                    nodes += [it for it in value if isinstance(it, ast.AST)]
                elif isinstance(value, ast.AST):
                    nodes.append(value)
        return nodes

    @cached_property
    def reflects(self) -> bool:
        """Whether the module may get at its names, or change the built-in ones, indirectly."""
        text = self._module.source.text
        return bool(_REFLECTION.search(STRING_OR_COMMENT.sub(_unless_a_comment, text)))

    @cached_property
    def reads(self) -> Counter[str]:
        """How often each name is read or deleted."""
        names = (node for node in self._nodes if isinstance(node, ast.Name))
        return Counter(name.id for name in names if not isinstance(name.ctx, ast.Store))

    @cached_property
    def bindings(self) -> Counter[str]:
        """How often each name is bound, in any way."""
        return Counter(name for node in self._nodes for name in _bound_by(node))

    @cached_property
    def imports(self) -> Counter[str]:
        """How often each name is bound by an import."""
        return Counter(bound_name(node) for node in self._nodes if isinstance(node, ast.alias))

    @cached_property
    def values(self) -> dict[str, ast.expr]:
        """The value of each name that is bound once, by a plain assignment outside any class."""
        classes = (node for node in self._nodes if isinstance(node, ast.ClassDef))
        in_classes = {statement for owner in classes for statement in owner.body}
        return {
            node.targets[0].id: node.value
            for node in self._nodes
            if isinstance(node, ast.Assign) and node not in in_classes and len(node.targets) == 1
            if isinstance(node.targets[0], ast.Name) and self.bindings[node.targets[0].id] == 1
        }

    @cached_property
    def in_doctests(self) -> frozenset[str]:
        """The names in the examples of docstrings."""
        texts = self._strings.values() if ">>>" in self._module.source.text else ()
        lines = (line for text in texts for line in _DOCTEST.findall(text))
        return frozenset(NAME.findall("\n".join(lines)))

    @cached_property
    def in_strings(self) -> frozenset[str]:
        """The words of the strings and type comments, which may be read as code. Not of prose."""
        prose = {node.value for node in self._nodes if isinstance(node, ast.Expr)}
        texts = [text for node, text in self._strings.items() if node not in prose]
        tokens = STRING_OR_COMMENT.findall(self._module.source.text)
        return frozenset(NAME.findall("\n".join([*texts, *filter(_TYPE_COMMENT.match, tokens)])))

    @cached_property
    def fixtures(self) -> frozenset[str]:
        """The names that pytest looks up: the parameters of tests and fixtures, and those used."""
        names: set[str] = set()
        for function in (it.node for it in self._module.functions):
            marks = {last_name(getattr(it, "func", it)) for it in function.decorator_list}
            if function.name.startswith("test") or "fixture" in marks:
                names.update(it.arg for it in (*function.args.args, *function.args.kwonlyargs))
        for node in self._nodes if "fixture" in self._module.source.text else ():
            if isinstance(node, ast.Call) and last_name(node.func) in _FIXTURE_LOOKUPS:
                names.update(self._strings.get(argument, "") for argument in node.args)
        return frozenset(names)

    @cached_property
    def _strings(self) -> dict[ast.AST, str]:
        constants = (node for node in self._nodes if isinstance(node, ast.Constant))
        return {node: node.value for node in constants if isinstance(node.value, str)}


_FIXTURE_LOOKUPS = ("usefixtures", "getfixturevalue", "lazy_fixture")


def _unless_a_comment(token: re.Match[str]) -> str:
    return "" if token[0].startswith("#") else token[0]


def bound_name(alias: ast.alias) -> str:
    """The name that one item of an import binds."""
    return alias.asname or alias.name.partition(".")[0]


def _bound_by(node: ast.AST) -> list[str]:
    match node:
        case ast.Name(name, ast.Store() | ast.Del()) | ast.arg(name):
            return [name]
        case ast.alias():
            return [bound_name(node)]
        case ast.Global(names) | ast.Nonlocal(names):
            return names
        case ast.MatchMapping(rest=str(name)):
            return [name]
    # A function, a class, a handler, a pattern or a type parameter.
    own = getattr(node, "name", None)
    return [own] if isinstance(own, str) else []
