"""Which of ty's errors are certain.

A type checker reports what it cannot prove right, and working code is full of that: an attribute
that starts as None, a mixin, a platform's constant. Only what it proves wrong is a finding.
"""

import ast
import re
import sysconfig
from collections.abc import Callable
from pathlib import Path

from rapidfuzz.distance import OSA

from burnish.quality.semantic.site import Site, last_name
from burnish.quality.semantic.words import table

# The exact type of a value, with no union at the top.
_PLAIN_TYPE = re.compile(
    r"(?:str|bytes|bytearray|int|float\*?|bool|LiteralString|Decimal|date|datetime|timedelta|Path"
    r"|int \| float|(?:Literal|list|dict|set|frozenset|tuple|deque|dict_\w+)\[(?:(?!\] [|&] ).)*\])"
)
_MAKES_ATTRIBUTES = r"\b(?:setattr|__dict__|__setattr__|__slots__|vars)\b"
_CALLEE = re.compile(r"(?:function|method|class|to|of) `([\w.]+)`(?=:|$)")
_DEFINED_MEMBER = re.compile(r"\bdef (\w+)|\bself\.(\w+) =|^[ \t]+(\w+):", re.M)
_BUILTIN_MEMBERS = frozenset({*dir(str), *dir(list), *dir(dict), *dir(set)})
_OF_AN_OPERAND = table("missing-attribute unsupported-operator not-iterable not-subscriptable")
_IN_PLACE = table("sort reverse append extend update add insert remove clear shuffle print")
_MIXED_LITERAL = re.compile(r'Literal\[(?=.*\bb")(?:.*, )?"')


def is_certain(code: str, site: Site) -> bool:
    """Whether the error is bound to happen when the code runs, or breaks a stated type."""
    is_real = _IS_REAL.get(code)
    if is_real and not is_real(site):
        return False
    if code in _OF_AN_OPERAND and _may_hold_another(site):
        return False
    return not site.is_expected("AttributeError", "TypeError", "IndexError", "ZeroDivisionError")


def _may_hold_another(site: Site) -> bool:
    """ty keeps a parameter's declared type when it is assigned anew, and misses a descriptor."""
    doubtful = _assigned_anew(site.function) if site.function else set()
    loops = (it for it in site.path if isinstance(it, ast.For) and last_name(it.iter) in doubtful)
    doubtful |= {last_name(it.target) for it in loops}
    return not doubtful.isdisjoint(filter(None, map(last_name, ast.iter_child_nodes(site.node))))


def _assigned_anew(function: ast.AST) -> set[str]:
    """The annotated parameters and the attributes that a function assigns to."""
    nodes = list(ast.walk(function))
    declared = {it.arg for it in nodes if isinstance(it, ast.arg) and it.annotation}
    stored = (it for it in nodes if isinstance(getattr(it, "ctx", None), ast.Store))
    return {
        last_name(it) for it in stored if isinstance(it, ast.Attribute) or last_name(it) in declared
    }


def is_always_none(site: Site) -> bool:
    """ty words it alike where a value is None, and where it only may be."""
    origins = (_origin(it, site) for it in (site.node, *ast.iter_child_nodes(site.node)))
    return any(last_name(it.func) in _IN_PLACE for it in origins if isinstance(it, ast.Call))


def rests_on_an_annotation(site: Site) -> bool:
    """In code that is in use, it is more often the annotation that is wrong than the code."""
    function = site.function
    if function is None or _is_near_miss(site):
        return False
    declared = {
        it.arg for it in ast.walk(function.args) if isinstance(it, ast.arg) and it.annotation
    }
    sources = (_origin(it, site) for it in ast.walk(site.node) if isinstance(it, ast.Name))
    return any(last_name(it) in declared for it in sources)


def _is_near_miss(site: Site) -> bool:
    name = getattr(site.node, "attr", "")
    return any(OSA.distance(name, it, score_cutoff=1) == 1 for it in _BUILTIN_MEMBERS)


def _is_plain(name: str, site: Site) -> bool:
    if name == "tuple[()]":
        return False  # It stands in for a class that this Python lacks.
    if name == "None":
        # Only the None that a call returns: any other is usually replaced in time.
        names = "|".join({last_name(node) for node in ast.walk(site.node)} - {""})
        operands = [site.node, *ast.iter_child_nodes(site.node)]
        if site.finding.message.endswith("not callable"):
            operands = [getattr(site.node, "func", site.node)]
        is_result = any(isinstance(_origin(operand, site), ast.Call) for operand in operands)
        return is_result and not site.file_has(rf"\b(?:{names})\b[^\n(]*=[^\n]*\bNone\b")
    return bool(_PLAIN_TYPE.fullmatch(name)) and not _MIXED_LITERAL.match(name)


def _origin(node: ast.AST, site: Site) -> ast.AST:
    """The value last assigned to a name above the finding; any other node is its own origin."""
    assigned = [
        it
        for it in (
            ast.walk(site.function or site.module.tree) if isinstance(node, ast.Name) else ()
        )
        if isinstance(it, ast.Assign)
        and getattr(it.targets[0], "id", None) == last_name(node)
        and it.lineno <= site.finding.line
    ]
    return max(assigned, key=lambda it: it.lineno).value if assigned else node


def _container_is_plain(site: Site) -> bool:
    """ty may not follow a name that is assigned again and again, an item, or a held function."""
    container = getattr(site.node, "value", site.node)
    if not _operands_are_plain(site) or isinstance(container, ast.Subscript):
        return False
    maker = getattr(_origin(container, site), "func", None)
    return _stores(container, site) <= 1 and not (maker and _stores(maker, site))


def _stores(name: object, site: Site) -> int:
    return sum(
        isinstance(node, ast.Name)
        and isinstance(node.ctx, ast.Store)
        and node.id == getattr(name, "id", None)
        for node in ast.walk(site.function or site.module.tree)
    )


def _operands_are_plain(site: Site) -> bool:
    types = re.findall(r"(?:type|and) `([^`]*)`", site.finding.message)
    # ty infers an attribute's type from its first value, which is often a placeholder.
    operands = ast.iter_child_nodes(site.node)
    if isinstance(getattr(site.node, "target", None), ast.Subscript):
        return False  # An item of a dict of mixed values has each of their types.
    if any(isinstance(it, ast.Attribute) and last_name(it.value) == "self" for it in operands):
        return False
    return bool(types) and all(_is_plain(name, site) for name in types)


def _value_is_plain(site: Site) -> bool:
    """The type that was found. Variance makes a container's type a matter for type checkers."""
    found = site.quoted[-1]
    # A list that `split` made of a literal holds any text all the same.
    is_loose = (
        site.quoted[-2:-1] in (["bool"], ["LiteralString"]) or "Expected `(" in site.finding.message
    )
    if is_loose or isinstance(site.node, ast.Starred):
        return False
    if "[" in found and not found.startswith("Literal"):
        return _is_plain(found, site) and bool(re.fullmatch(r"str|int|bytes", site.quoted[-2]))
    return found != "None" and _is_plain(found, site)


def _result_is_plain(site: Site) -> bool:
    return isinstance(site.node, ast.Constant) or _value_is_plain(site)


def _declared_here(site: Site) -> bool:
    declares = any(isinstance(node, ast.AnnAssign) for node in site.path[:2])
    return declares and site.quoted[0].startswith("Literal") and _is_plain(site.quoted[-1], site)


def _attribute_is_missing(site: Site) -> bool:
    if not site.finding.message.startswith(("Module", "Class", "Object of type")):
        return False
    owner, attribute = site.quoted[0], re.escape(site.quoted[-1])
    if attribute in ("__get__", "__set__", "__delete__"):
        return False  # The stubs show a descriptor as the value that it holds.
    if site.file_has(rf"""["']{attribute}["']|\.{attribute}\b[^\n(=]*=[^=]"""):
        return False
    if not site.finding.message.startswith("Object of type"):
        return _library_lacks(owner, site.quoted[-1], site)
    if _is_plain(owner, site):
        return True
    return (
        _is_closed_class(owner, site)
        and _is_misspelt(site.quoted[-1], site)
        and not site.file_has(rf"def {attribute}\b|^\s*{attribute}\s*[:=]|{_MAKES_ATTRIBUTES}")
    )


def _library_lacks(owner: str, attribute: str, site: Site) -> bool:
    """Of a module or a class. Stubs often lack private names, and constants of one platform."""
    if not re.fullmatch(r"[a-z]\w*", attribute) or site.file_has(r"version_info|os\.name"):
        return False
    if site.finding.message.startswith("Class"):
        return _is_plain(owner, site) and not site.file_has(rf"\bclass {re.escape(owner)}\b")
    return owner != "sys" and not re.search(rf"^def {attribute}\(", _library_source(owner), re.M)


def _library_source(module: str) -> str:
    """That of a module of the standard library, whose stub may leave undocumented names out."""
    try:
        path = Path(sysconfig.get_path("stdlib"), *module.split(".")).with_suffix(".py")
        return path.read_text("utf-8", errors="replace")
    except OSError:
        return ""


def _is_misspelt(attribute: str, site: Site) -> bool:
    """Used once, and nearly a name that is defined. Any other may come from a sibling mixin."""
    text = site.module.source.text
    defined = {"".join(groups) for groups in _DEFINED_MEMBER.findall(text)}
    is_lone = len(re.findall(rf"\.{re.escape(attribute)}\b", text)) == 1
    return is_lone and any(OSA.distance(attribute, name, score_cutoff=1) == 1 for name in defined)


def _is_closed_class(owner: str, site: Site) -> bool:
    """A class of this file that sets itself up, and that nothing suggests is to be extended."""
    nodes = site.path if owner.startswith("Self@") else site.module.tree.body
    for node in nodes:
        if isinstance(node, ast.ClassDef) and (nodes is site.path or node.name == owner):
            sets_up = any(getattr(member, "name", "") == "__init__" for member in node.body)
            extended = re.search("Mix[iI]n|Base|Abstract", node.name) or site.file_has(
                rf"^\s*class \w+\(.*\b{node.name}\b"
            )
            return (sets_up or bool(node.decorator_list)) and not (node.bases or extended)
    return False


def _callee_is_known(site: Site) -> bool:
    """It is called by its own name, and is this file's or a public function of a module."""
    call = next((node for node in site.path if isinstance(node, ast.Call)), None)
    outer = next((it for it in site.path[1:] if isinstance(it, ast.Call)), call)
    named = _CALLEE.search(site.finding.message)
    if not (call and outer and named):
        return False
    name = re.sub(r"\.__(?:init|new)__$", "", named[1]).rpartition(".")[2]
    callee = next((it.func for it in (call, outer) if last_name(it.func) == name), None)
    replaced = rf"\.{name} = |^\s*{name} = \w+\({name}\)|\bclass {name}\b(?s:.*)\bclass {name}\b"
    if callee is None or site.file_has(replaced):
        return False
    if site.file_has(rf"^\s*(?:async )?(?:def|class) {name}\b"):
        return not site.file_has(rf"\bimport\b.*\b{name}\b")
    if "known parameter" in site.finding.message and site.file_has(r"\btkinter\b"):
        return False  # Tk takes many more options than its stubs list.
    return "function `" in named[0] and not last_name(getattr(callee, "value", callee)).startswith(
        "_"
    )


def _is_only_deprecated(site: Site) -> bool:
    """Not a call that a rule of its own covers under any alias, nor one overload of several."""
    covered = {"system", "popen", "mktemp", "utcnow", "utcfromtimestamp", "wrap_socket"}
    return "overload" not in site.finding.message and covered.isdisjoint(site.quoted)


def _divisor_is_fixed(site: Site) -> bool:
    if isinstance(site.parent, ast.Expr):
        return False  # A bare `1 / 0` is there to raise.
    divisor = getattr(site.node, "right", getattr(site.node, "value", None))
    return isinstance(divisor, ast.Constant) or _stores(divisor, site) == 1


_IS_REAL: dict[str, Callable[[Site], bool]] = {
    "deprecated": _is_only_deprecated,
    "division-by-zero": _divisor_is_fixed,
    "inconsistent-mro": lambda site: "Unknown" not in site.finding.message,
    "index-out-of-bounds": lambda site: "length 0" not in site.finding.message,
    "invalid-argument-type": lambda site: (
        "found `" in site.finding.message and _value_is_plain(site)
    ),
    "invalid-assignment": _declared_here,
    "invalid-explicit-return": lambda site: len(site.quoted) > 1 and _result_is_plain(site),
    "invalid-implicit-return": lambda site: (
        "always" in site.finding.message and "Never" not in site.quoted
    ),
    "not-iterable": _container_is_plain,
    "not-subscriptable": _container_is_plain,
    "unsupported-operator": _operands_are_plain,
    "missing-attribute": _attribute_is_missing,
    **dict.fromkeys(
        ("invalid-await", "invalid-context-manager", "invalid-raise", "not-callable"),
        lambda site: bool(site.quoted) and _is_plain(site.quoted[0], site),
    ),
    **dict.fromkeys(
        ("missing-argument", "too-many-positional-arguments", "unknown-argument"), _callee_is_known
    ),
}
