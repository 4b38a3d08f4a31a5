"""No fix loses a comment."""

import re
from bisect import bisect_left
from collections import Counter
from dataclasses import replace
from functools import cached_property

from burnish.quality.model.finding import Edit, Finding, Fix
from burnish.quality.syntax.source import STRING_OR_COMMENT, Source, indentation

# Such a comment means something else on another line.
_DIRECTIVE = re.compile(r"#\s*(?:no(?:qa|sec)\b|!|[\w-]+\s*:\s*\S|.*coding[:=])", re.IGNORECASE)


class Comments:
    """The comments of a module, for all of its fixes."""

    def __init__(self, source: Source, statement_lines: list[int]) -> None:
        self._source = source
        self._statement_lines = statement_lines

    @cached_property
    def _found(self) -> list[re.Match[str]]:
        return [it for it in STRING_OR_COMMENT.finditer(self._source.text) if it[0][0] == "#"]

    def kept_in(self, finding: Finding) -> Finding:
        """The finding, with a fix that moves the comments which it would delete to a line above.

        A comment may give the reason for what looks needless, so such a fix is not safe.
        """
        fix = finding.fix
        if fix is None or not self._found:
            return finding
        old = [comment for edit in fix.edits for comment in self._within(edit)]
        new = [it for e in fix.edits for it in STRING_OR_COMMENT.findall(e.text) if it[0] == "#"]
        if lost := list((Counter(map(str.rstrip, old)) - Counter(map(str.rstrip, new))).elements()):
            return replace(finding, fix=self._moved_above(lost, fix))
        if fix.names and self._is_annotated(finding.line):
            return replace(finding, fix=replace(fix, safe=False))
        return finding

    def _within(self, edit: Edit) -> list[str]:
        offset = self._source.offset
        return self._between(offset(edit.line, edit.column), offset(edit.end_line, edit.end_column))

    def _between(self, start: int, end: int) -> list[str]:
        first, last = (bisect_left(self._found, at, key=re.Match.start) for at in (start, end))
        return [comment[0] for comment in self._found[first:last]]

    def _is_annotated(self, line: int) -> bool:
        lines = {line, self._statement_at(line)}
        return any(self._within(Edit(each, 1, each + 1, 1, "")) for each in lines)

    def _statement_at(self, line: int) -> int:
        return self._statement_lines[max(bisect_left(self._statement_lines, line + 1) - 1, 0)]

    def _moved_above(self, comments: list[str], fix: Fix) -> Fix | None:
        first, *rest = sorted(fix.edits, key=lambda edit: (edit.line, edit.column))
        line, lines = self._statement_at(first.line), self._source.lines
        above = lines[line - 2] if line > 1 else ""
        # After a semicolon, a statement's line may start inside a string.
        is_shared = above.endswith("\\") or ";" in lines[line - 1].partition("#")[0]
        if is_shared or line > first.line or any(map(_DIRECTIVE.match, comments)):
            return None
        moved = "".join(f"{indentation(lines[line - 1])}{comment}\n" for comment in comments)
        if (first.line, first.column) == (line, 1):
            return Fix(fix.title, (replace(first, text=moved + first.text), *rest))
        return Fix(fix.title, (Edit(line, 1, line, 1, moved), first, *rest))
