"""Regular expressions that can take exponential time."""

import re

from burnish.quality.model.rule import Rule
from burnish.quality.rules.check import Flag, Flags, on_call
from burnish.quality.semantic.calls import Call
from burnish.quality.semantic.names import text_of
from burnish.quality.semantic.scope import Scope
from burnish.quality.semantic.words import members

BACKTRACKING = Rule(
    "regex-backtracking",
    "security",
    "medium",
    1333,
    what="pattern with a repeat inside a repeat",
    why="A short text that almost matches can be split in exponentially many ways. Make each "
    "round start with something that the one before cannot match.",
    bad='import re\n\nWORDS = re.compile(r"^(\\w+\\s?)+$")\n',
    good='import re\n\nWORDS = re.compile(r"^\\w+(\\s\\w+)*$")\n',
)
_ATOM = r"(?:\\.|\[(?:\\.|[^\]\\]){1,80}\]|[^\\()\[|*+?])"
# A repeated group that holds one repeated atom and nothing else that must match, and is not last.
_NESTED = re.compile(
    rf"(?<!\\)\((?:\?:)?(?:{_ATOM}[?*]){{0,4}}{_ATOM}[+*](?:{_ATOM}[?*]){{0,4}}\)[+*](?![+])(?=.)"
)


@on_call(BACKTRACKING, members("re", "compile match search fullmatch findall finditer sub split"))
def _nested(scope: Scope, call: Call) -> Flags:
    pattern = text_of(scope, call.argument(0, "pattern"))
    ending = "$" if call.method in {"fullmatch", "compile"} else ""
    if found := _NESTED.search(pattern + ending):
        yield Flag(call.node, f"`{found.group()}` can backtrack exponentially.")
