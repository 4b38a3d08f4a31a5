"""Which of ruff's fixes keep what working code does. Ruff's own label counts for nothing.

A fix is safe only if its code has an entry in `_CONDITIONS`, and that holds where the fix applies.
"""

import ast
from collections.abc import Callable
from dataclasses import replace

from burnish.quality.fixes.facts import NameUses
from burnish.quality.fixes.imports import repeats_an_import, unused_import_fix
from burnish.quality.model.finding import Fix
from burnish.quality.semantic.site import Site, last_name
from burnish.quality.syntax.parsing import NotJudgedError, parse

# `strict=False` only hides the finding, and ruff takes any logger to fill `%s`. Of a mutable
# default, it leaves the annotation wrong, and minds no framework that reads it.
_MISTAKEN = frozenset({"B006", "B905", "G001", "G002", "G003", "G004"})


def judged_fix(code: str, site: Site, facts: NameUses) -> Fix | None:
    """The finding's fix, marked as safe if it is."""
    fix = site.finding.fix
    if fix is None or code in _MISTAKEN:
        return None
    if code == "F401":
        return unused_import_fix(fix, site, facts)
    if code == "W605":
        return replace(fix, safe=_means_the_same(site, fix))
    holds = _CONDITIONS.get(code)
    # In an f-string, `{expression=}` prints the expression's own text.
    if holds is None or any(type(node).__name__.endswith("Str") for node in site.path):
        return fix
    return replace(fix, safe=not facts.reflects and holds(site, facts))


def copies_what_cannot_change(site: Site, facts: NameUses) -> bool:
    """Whether `list(...)` is of a literal, a tuple, or a local list that nothing else reaches."""
    match site.node:
        case ast.Call(args=[ast.List() | ast.Tuple() | ast.ListComp()]):
            return True
        case ast.Call(args=[ast.Name(name)]):
            value = facts.values.get(name)
            is_local = site.function and value and value.lineno > site.function.lineno
            is_list = isinstance(value, ast.List | ast.ListComp) and facts.reads[name] == 1
            return isinstance(value, ast.Tuple) or bool(is_local and is_list)
    return False


def _means_the_same(site: Site, fix: Fix) -> bool:
    """Whether the expression around a string parses to the same tree after the fix."""
    strings = (node for node in reversed(site.path) if type(node).__name__.endswith("Str"))
    node, source = next(strings, site.node), site.module.source
    if not isinstance(node, ast.expr) or node.end_lineno is None or len(fix.edits) != 1:
        return False
    edit = fix.edits[0]
    start = source.offset(node.lineno, source.column(node.lineno, node.col_offset))
    end = source.offset(node.end_lineno, source.column(node.end_lineno, node.end_col_offset or 0))
    head = source.text[start : source.offset(edit.line, edit.column)]
    tail = source.text[source.offset(edit.end_line, edit.end_column) : end]
    try:
        after = parse(f"({head}{edit.text}{tail})")
        return ast.dump(after) == ast.dump(parse(f"({source.text[start:end]})"))
    except (SyntaxError, NotJudgedError):
        return False


def _is_built_in(facts: NameUses, *names: str) -> bool:
    return not any(facts.bindings[name] for name in names)


def _wraps_a_comprehension(site: Site, facts: NameUses) -> bool:
    """`list`, `set` or `dict` of a list comprehension, as one comprehension."""
    match site.node:
        case ast.Call(ast.Name(name), [ast.ListComp(item)], []):
            is_pair = isinstance(item, ast.Tuple) and len(item.elts) == 2
            unpacks = any(isinstance(node, ast.Starred) for node in ast.walk(item))
            return _is_built_in(facts, name) and not unpacks and (name != "dict" or is_pair)
    return False


def _lists_a_sorted_list(site: Site, facts: NameUses) -> bool:
    match site.node:
        case ast.Call(ast.Name("list"), [ast.Call(ast.Name("sorted"))], []):
            return _is_built_in(facts, "list", "sorted")
    return False


def _is_keys_of_a_dict(site: Site, facts: NameUses) -> bool:
    """The finding spans `key in name.keys()`, which in a loop is no node of its own."""
    node = site.node
    call = node.comparators[0] if isinstance(node, ast.Compare) else getattr(node, "iter", None)
    match call:
        case ast.Call(ast.Attribute(ast.Name(name), "keys"), [], []):
            # Every method of a dict's keys that `in` and `for` use is the dict's own.
            return isinstance(facts.values.get(name), ast.Dict | ast.DictComp)
    return False


def _converts_a_name_to_bool(site: Site, facts: NameUses) -> bool:
    """Of a comparison, ruff drops the conversion, and with NumPy that changes the type."""
    match site.node:
        case ast.IfExp(test) | ast.UnaryOp(operand=ast.UnaryOp(operand=test)):
            is_simple = isinstance(test, ast.Name | ast.Attribute | ast.Call | ast.Subscript)
            return is_simple and _is_built_in(facts, "bool")
    return False


def _names_an_unread_error(site: Site, facts: NameUses) -> bool:
    """The end of a handler unbinds its name, so that must be the name's only binding."""
    handler, function = site.node, site.function
    if not isinstance(handler, ast.ExceptHandler) or function is None:
        return False
    others = (node for node in ast.walk(function) if not isinstance(node, ast.ExceptHandler))
    spelled = (last_name(node) or getattr(node, "arg", "") for node in others)
    return handler.name not in spelled and handler.name not in facts.in_strings


def _repeats_a_class(site: Site, _facts: NameUses) -> bool:
    listed = site.node.elts if isinstance(site.node, ast.Tuple) else []
    return bool(listed) and all(isinstance(item, ast.Name | ast.Attribute) for item in listed)


_CONDITIONS: dict[str, Callable[[Site, NameUses], bool]] = {
    "B014": _repeats_a_class,
    "B033": lambda site, _facts: isinstance(site.node, ast.Constant),
    **dict.fromkeys(("C403", "C404", "C411"), _wraps_a_comprehension),
    "C413": _lists_a_sorted_list,
    "F811": repeats_an_import,
    "F841": _names_an_unread_error,
    "PERF101": lambda site, facts: (
        copies_what_cannot_change(site, facts) and _is_built_in(facts, "list")
    ),
    "SIM118": _is_keys_of_a_dict,
    **dict.fromkeys(("SIM208", "SIM210", "SIM211"), _converts_a_name_to_bool),
}
