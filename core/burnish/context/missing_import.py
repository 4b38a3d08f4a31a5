"""The imports that a suggestion needs, and the line at which they go."""

import re
from collections.abc import Mapping

from burnish.prompt.context import Context
from burnish.prompt.names import unbound
from burnish.quality.syntax.source import LONG_STRING, STRING_OR_COMMENT

_IMPORT = re.compile(r"^(?:from [\w.]+ import (?:\([^)]*\)|.+)|import .+)", re.MULTILINE)
_HEADER = re.compile(rf"(?:[ \t]*(?:#.*)?\n)*?[rRuU]?(?:{LONG_STRING})[^\n]*\n|(?:#.*\n)*")
_DEFINITION = re.compile(r"^(?:@|def |class |async def )", re.MULTILINE)


def missing_imports(context: Context, text: str, statements: Mapping[str, str]) -> tuple[str, ...]:
    """The statements for the names that the text uses and the file lacks."""
    return tuple(dict.fromkeys(statements[it] for it in unbound(context, text) if it in statements))


def import_line(prefix: str) -> int:
    """Counted from 0: after the imports at the top, or else after the docstring."""
    above = prefix[: prefix.rfind("\n") + 1]
    header = _HEADER.match(above)
    code = STRING_OR_COMMENT.sub(lambda found: re.sub(r".", " ", found[0]), above)
    top = code[: first.start()] if (first := _DEFINITION.search(code)) else code
    ends = [code.count("\n", 0, found.end()) + 1 for found in _IMPORT.finditer(top)]
    return ends[-1] if ends else above.count("\n", 0, header.end() if header else 0)
