"""Secrets within a string or a comment: in settings, addresses, commands, SQL and prose."""

import re
from collections.abc import Iterable, Iterator

from burnish.secrets.names import label_for
from burnish.secrets.secret import Label, Secret
from burnish.secrets.values import fits, is_distinctive, is_stand_in, looks_secret

_QUOTED = r"""\\?(?P<quote>["'`])(?P<quoted>(?:(?!\\?(?P=quote)).){1,500})"""
_BARE = r"""(?P<bare>(?:[^\s"'`;\\&]|&(?!\w+=)){1,500})"""
# The value is only looked at, as it may hold the next name.
_SETTING = re.compile(
    r"(?<![\w.-])(?<!//)(?:(?<!\\)|[nrt])(?P<name>[\w.-]{2,80}+)\]?(?:\\?[\"'])?\]?"
    rf"(?P<sign>[ \t]*+(?:=>|:=|={{1,2}}+|:(?!//)|>)[ \t]*+|[ \t]++)(?=(?:{_QUOTED}|{_BARE}))"
)
_VALUE = rf"(?:{_QUOTED}|{_BARE})"
_PLACES = tuple(
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"""://[^\s:/"']{0,200}:(?P<bare>(?!\d+[/?])[^\s"']{1,200})@(?=[\w{%\[$/]|$)""",
        r"""(?<![\w/:])\w{1,40}[:/](?P<bare>[^\s"'@:/]{4,200})@(?:tcp\(|//|[\w.-]{1,80}:\d)""",
        r"""\bjdbc:oracle:\w+:\w+/(?P<bare>[^\s"'@]{1,200})@""",
        r"(?:hooks\.slack\.com/services|/api/webhooks/\d+)/(?P<bare>[\w/-]+)",
        r"\b(?:bearer|basic|token|apikey) (?P<bare>(?=[\w.~+/-]{0,80}[\d=])[\w.~+/=-]{8,})",
        rf"\bidentified (?:with \w+ )?by {_QUOTED}",
        rf"\b(?:sshpass|docker login|az login|zip|mongo\w*)\b[^\n]{{0,200}}? -p ?{_VALUE}",
        rf"\b(?:mysql|mariadb|7z|unrar)\w*\b[^\n]{{0,200}}? -p{_VALUE}",
        rf"\bredis-cli\b[^\n]{{0,200}}? -a {_VALUE}",
        r"""(?: -u ?| --user[ =])["']?[\w.@{}-]{0,80}:(?P<bare>[^\s"']{4,200})""",
        rf"\becho {_VALUE}[\"']? ?\| ?(?:sudo -S|chpasswd|passwd|docker login)",
    )
)
# In YAML a value may stand under its key, and in INI it runs to the end of its line.
_ON_LINES = tuple(
    re.compile(rf"(?m)^[ \t-]*+{pattern}")
    for pattern in (
        r"""name: ["']?(?P<name>[\w.-]{2,80})["']?\n[ \t]*value: ["']?(?P<value>[^\n"']+)""",
        r"(?P<name>[\w.-]{2,80}):[ |>+-]*\n[ \t]++(?P<value>[^\s:]+)$",
        r"(?P<name>[\w.-]{2,80}) ?= ?(?P<value>[\w!@$%^&*-]+(?: [\w!@$%^&*-]+){1,9})$",
    )
)
_USER_IN_ADDRESS = re.compile(r"://(?P<bare>[\w-]{12,200})@")
_PROSE = re.compile(
    r"\b(?:pass(?:word|wd|phrase|code)?s?|pwd?|secret|token|cred(?:ential)?s|log ?in|api key)\b.*",
    re.IGNORECASE,
)
_PROSE_WORD = re.compile(r"""[^\s"'`,;:=/()<>\\{}\[\]]*[^\s"'`,;:=/()<>\\{}\[\].]""")
_LINE_END = re.compile(r"[ \t]*(?:$|\n|\\[rn]|[;,]|#)")
_NO_VALUE = re.compile(r"(?i)none|null|true|false|str|bytes|string|required|:\w+|[\w.]+[(\[].*")
_LEFT_OPEN = re.compile(
    r"(?i)(?:([\w-]{2,80}) ?[=:] ?|(bearer|basic|token) |://[^\s:/]{0,200}:)(?:$|%s|\{\d?\})"
)


def embedded_secrets(text: str) -> Iterator[Secret]:
    """The secrets in the text of one string or comment."""
    for match in _SETTING.finditer(text):
        if (label := label_for(match["name"])) and (secret := _setting(match, label)):
            yield secret
    for match in _matches(_PLACES, text):
        group = _value_group(match)
        if not is_stand_in(match[group]):
            yield Secret(*match.span(group), certain=True)
    for match in _matches(_ON_LINES if "\n" in text else (), text):
        if (label := label_for(match["name"])) and fits(label, match["value"]):
            yield Secret(*match.span("value"), label)
    yield from _distinctive_words(text)


def _distinctive_words(text: str) -> Iterator[Secret]:
    """Those that stand as the user in an address, or in prose about a secret."""
    for match in _USER_IN_ADDRESS.finditer(text):
        if is_distinctive(match["bare"]):
            yield Secret(*match.span("bare"))
    for line in _PROSE.finditer(text):
        words = _PROSE_WORD.finditer(text, *line.span())
        spans = (word.span() for word in words if is_distinctive(word[0]))
        yield from (Secret(*span, Label("", weak=True, direct=False)) for span in spans)


def _matches(patterns: Iterable[re.Pattern[str]], text: str) -> Iterator[re.Match[str]]:
    return (match for pattern in patterns for match in pattern.finditer(text))


def left_open(text: str) -> Label | None:
    """The name of a secret that a string leaves to what is added to it, as `"password=%s"` does."""
    names = (match[1] or match[2] or "password" for match in _LEFT_OPEN.finditer(text[-400:]))
    label = next(filter(None, map(label_for, names)), None)
    return label and Label(label.name, label.weak, direct=False)


def _value_group(match: re.Match[str]) -> str:
    return "quoted" if match.groupdict().get("quoted") else "bare"


def _sets_a_value(name: str, sign: str) -> bool:
    return "=" in sign or name.startswith("-") or sign == ">"


def _setting(match: re.Match[str], label: Label) -> Secret | None:
    """`name=value`, `name: value`, `--name value`, `NAME 'value'` or `<name>value`."""
    group, sign, text = _value_group(match), match["sign"].strip(), match.string
    start, end = match.span(group)
    if sign == ">":
        end = text.find("</", start, start + 500)
    value = text[start:end].rstrip(",") if end > start else ""
    if not fits(label, value) or (group == "bare" and _NO_VALUE.fullmatch(value)):
        return None
    is_set = _sets_a_value(match["name"], sign)
    is_last = bool(_LINE_END.match(text, end))
    # In prose, a name is followed by the words that explain it.
    if not (is_set or group == "quoted" or (sign and is_last) or looks_secret(value)):
        return None
    is_certain = bool(is_set or sign or group == "quoted") and is_distinctive(value)
    return Secret(start, start + len(value), label, certain=is_certain and not label.weak)
