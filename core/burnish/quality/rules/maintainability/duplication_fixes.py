"""The fix for a literal that is written several times: a name for it."""

import ast
import re
from collections.abc import Iterator
from http import HTTPStatus

from burnish.quality.fixes.importing import definition
from burnish.quality.fixes.place import need
from burnish.quality.fixes.site import FixSite
from burnish.quality.rules.fixer import Fixes, fixes
from burnish.quality.rules.maintainability.duplication import LITERAL
from burnish.quality.semantic.tree import label_of, path_of
from burnish.quality.semantic.words import mentions, table

_SECONDS = {3600: "SECONDS_PER_HOUR", 86400: "SECONDS_PER_DAY"}
_FILLER = table(
    "a an the is are be to of for with this that in on at s d r please http https www com"
)
_MAX_WORDS = 4
# Tools read these calls' texts from the source, and a type checker those of `Literal`.
_READ_AS_WRITTEN = re.compile(r"_|N_|\w*gettext\w*|Literal|cast|TypeVar")


@fixes(LITERAL)
def _name_it(site: FixSite) -> Fixes:
    value = site.node(ast.Constant).value
    need("several times" in site.finding.message)
    places = list(_places(site, value))
    need(len(places) > 1)
    if (
        isinstance(value, int)
        and value in set(HTTPStatus)
        and all(_is_a_status(*it) for it in places)
    ):
        name = f"{site.imported('http.HTTPStatus', by_name=True)}.{HTTPStatus(value).name}"
    else:
        name = site.placeholder = need(_name_for(value))
        need(not re.search(rf"\b{name}\b", site.file.source.text))
        made = definition(site.file, f"{name} = {_written(site, places[0][1])}")
        need(made.line <= min(node.lineno for _, node in places))
        site.needs.append(made)
    yield site.fix(f"Name it `{name}`", *(site.replace(node, name) for _, node in places))


def _written(site: FixSite, node: ast.Constant) -> str:
    text = site.text(node)
    if node.lineno == node.end_lineno or (node.end_lineno or 0) in site.file.lines_in_strings:
        return text
    return "(" + "".join(f"\n{site.file.step}{line.strip()}" for line in text.split("\n")) + "\n)"


def _places(site: FixSite, value: object) -> Iterator[tuple[ast.AST | None, ast.Constant]]:
    """Each with its parent."""
    for tree in site.file.functions_with(_clue(value)):
        for node in tree.all(ast.Constant):
            parent = tree.parent(node)
            if (
                type(node.value) is not type(value)
                or node.value != value
                or isinstance(parent, ast.Expr)
            ):
                continue
            taker = getattr(parent, "func", None) or getattr(parent, "value", None)
            need(not _READ_AS_WRITTEN.fullmatch(path_of(taker).rpartition(".")[2]))
            need(not tree.climb(node, _is_no_place_for_a_name))
            if isinstance(value, str) or isinstance(
                parent, ast.BinOp | ast.Compare | ast.AugAssign
            ):
                yield parent, node


def _is_no_place_for_a_name(parent: ast.AST, field: str) -> bool:
    return isinstance(parent, ast.JoinedStr | ast.pattern) or field in ("annotation", "returns")


def _is_a_status(parent: ast.AST | None, _node: ast.Constant) -> bool:
    return isinstance(parent, ast.Compare) and mentions(label_of(parent.left), table("status code"))


def _name_for(value: object) -> str:
    """From a text's own words. What any other number means, only its author knows."""
    if not isinstance(value, str):
        return _SECONDS.get(value, "") if isinstance(value, int) else ""
    if re.search(r"(?=[A-Za-z]*\d)(?=\d*[A-Za-z])[A-Za-z\d]{12}", value):
        return ""  # It may be a secret, which a name and a title would repeat.
    if re.fullmatch(r"(?:%[YymdHMSfzZbB][^a-z%]*){3,}", value):
        return "TIME_FORMAT"
    words = [
        it
        for it in re.findall(r"[a-z]{2,}", re.sub(r"{.*?}", "", value.lower()))
        if it not in _FILLER
    ]
    kind = ["url"] if "://" in value else []
    return "_".join([*list(dict.fromkeys(words))[:_MAX_WORDS], *kind]).upper() if words else ""


def _clue(value: object) -> str:
    """A word of a text, by which most functions can be passed over."""
    return next(iter(re.findall(r"[A-Za-z]{3}", value) if isinstance(value, str) else ()), "")
