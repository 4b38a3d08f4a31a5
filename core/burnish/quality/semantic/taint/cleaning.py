"""What makes data safe, and for which kinds of sink."""

from burnish.index.summary import Danger
from burnish.quality.semantic.frameworks import CLEANERS, ESCAPES
from burnish.quality.semantic.words import members, mentions, table, words_of

_NO_SYNTAX = (
    Danger.STATEMENT
    | Danger.HTML
    | Danger.SQL
    | Danger.QUERY
    | Danger.LINE
    | Danger.SHELL
    | Danger.CODE
)
# These fail on anything but a number, an id or an address, so they check their argument too.
PARSERS = table("int float uuid.UUID decimal.Decimal") | members(
    "ipaddress", "ip_address ip_network IPv4Address"
)
_BY_NAME: dict[str, int] = {
    **dict.fromkeys(PARSERS | table("bool len round abs range hash id type"), Danger.EVERY),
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
_CHECKING = table("check ensure verify assert require guard reject")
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


def cleans(name: str, method: str) -> int:
    """The dangers that a known call removes."""
    return _BY_NAME.get(name) or _BY_METHOD.get(method, 0)


def may_clean(method: str) -> int:
    """The dangers that a call says it removes."""
    is_named_so = mentions(method, _CLEANING | _VALIDATING)
    return (_topics(method) or Danger.EVERY) if is_named_so else 0


def may_refuse(method: str) -> int:
    """The dangers that a check says it refuses."""
    if mentions(method, _VALIDATING | REFUSING):
        return CLEANERS.get(method) or _topics(method) or Danger.EVERY
    return _topics(method) if mentions(method, _CHECKING) else 0


def _topics(method: str) -> int:
    dangers = 0
    for word in words_of(method):
        dangers |= _TOPICS.get(word, 0)
    return dangers
