"""What makes data safe, and for which kinds of sink."""

import re

from burnish.index.summary import Danger
from burnish.quality.semantic.frameworks import CLEANERS, ESCAPES
from burnish.quality.semantic.words import members, mentions, table, words_of

_NO_SYNTAX = Danger.HTML | Danger.SQL | Danger.QUERY | Danger.LINE | Danger.SHELL | Danger.CODE
# These fail on anything but a number, an id or an address, so they check their argument too.
PARSERS = table("int float uuid.UUID decimal.Decimal") | members(
    "ipaddress", "ip_address ip_network IPv4Address"
)
_BY_NAME: dict[str, int] = {
    **dict.fromkeys(PARSERS | table("bool len round abs range ord hash id type"), Danger.EVERY),
    **dict.fromkeys(members("shlex pipes", "quote join"), Danger.SHELL),
    **dict.fromkeys(members("base64", "b64encode urlsafe_b64encode"), Danger.HTML | Danger.LINE),
    **dict.fromkeys(table("html.escape xml.sax.saxutils.escape") | ESCAPES, Danger.HTML),
    **dict.fromkeys(table("repr ascii"), Danger.LINE),
    "json.dumps": Danger.LINE | Danger.PAGE,
    "re.escape": Danger.PATTERN,
    "os.path.basename": Danger.PATH | Danger.HOST,
    "urllib.parse.quote": _NO_SYNTAX,
    **dict.fromkeys(members("urllib.parse", "quote_plus urlencode"), Danger.EVERY),
}
_BY_METHOD = dict.fromkeys(
    table("hexdigest hex isoformat strftime count index find rfind"), int(Danger.EVERY)
) | dict(CLEANERS)
# These bring back what an encoding hid.
DECODERS = (
    members("urllib.parse", "unquote unquote_plus")
    | members("base64", "b64decode urlsafe_b64decode")
    | table("html.unescape json.loads")
)

_CLEANING = table("escape escaped quote quoted sanitize sanitise sanitized clean safe secure")
_VALIDATING = table(
    "validate validated valid allowed safe permitted trusted within inside whitelisted"
)
_CHECKING = table("check ensure verify assert require guard reject is")
REFUSING = table("unsafe invalid forbidden blocked dangerous")
_TOPICS: dict[str, int] = {
    **dict.fromkeys(table("html xml markup xss js tags bleach"), Danger.HTML),
    **dict.fromkeys(table("sql identifier ident literal column table"), Danger.SQL),
    **dict.fromkeys(table("shell cmd command"), Danger.SHELL),
    **dict.fromkeys(table("path filename file directory folder"), Danger.PATH),
    **dict.fromkeys(table("url redirect host uri"), Danger.HOST),
    **dict.fromkeys(table("ldap xpath filter dn rdn"), Danger.QUERY),
    **dict.fromkeys(table("log header"), Danger.LINE),
    **dict.fromkeys(table("regex pattern"), Danger.PATTERN),
}
_BY_CHARACTER: dict[str, int] = {
    **dict.fromkeys(("\n", "\r"), Danger.LINE),
    "<": Danger.HTML,
    "/": Danger.PATH | Danger.HOST,
    '"': Danger.SQL,
    "'": Danger.QUERY | Danger.STATEMENT,
}
_SHELL_SYNTAX = frozenset(";|&")
_ALL_BUT = re.compile(r"\[\^|\\[WD]")


def cleans(name: str, method: str) -> int:
    """The dangers that a call surely removes, by what it is or says it is."""
    if name in _BY_NAME:
        return _BY_NAME[name]
    if method in _BY_METHOD:
        return _BY_METHOD[method]
    return _topics(method) if mentions(method, _CLEANING | _VALIDATING) else 0


def may_clean(method: str) -> int:
    """The dangers that a call removes if it is a library's. The project's own code is read."""
    return Danger.EVERY if mentions(method, _CLEANING | _VALIDATING) and not _topics(method) else 0


def checks(method: str) -> int:
    """The dangers that a check with this name refuses."""
    if method in CLEANERS:
        return CLEANERS[method]
    if mentions(method, _VALIDATING | REFUSING):
        return _topics(method) or Danger.EVERY
    return _topics(method) if mentions(method, _CHECKING - {"is"}) else 0


def without(removed: str) -> int:
    """The dangers that end where a text is replaced. `../` is not one: `....//` leaves it."""
    return _BY_CHARACTER.get(removed, 0)


def refusing(texts: list[str]) -> int:
    """The dangers that end where data with any of some texts is refused."""
    dangers = Danger.SHELL if _SHELL_SYNTAX.issubset(texts) else 0
    for text in texts:
        dangers |= without(text) | (Danger.SQL if text == "'" else 0)
        dangers |= Danger.PATH if text.startswith("..") else 0
    return dangers


def by_pattern(pattern: str) -> int:
    """The dangers that end where what a pattern matches is removed or refused."""
    if not pattern or _ALL_BUT.search(pattern):
        return Danger.EVERY
    plain = pattern.replace("\\n", "\n").replace("\\s", "\n").replace("\\.", ".")
    return refusing([*plain, ".."] if ".." in plain else [*plain])


def _topics(method: str) -> int:
    dangers = 0
    for word in words_of(method):
        dangers |= _TOPICS.get(word, 0)
    return dangers
