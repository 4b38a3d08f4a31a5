"""What to show while a half-typed line happens to parse.

On the way to `returned = 1` the line reads `return`, and the code below it is unreachable. So a key
changes the findings of its own line only. What it does elsewhere shows at the next pause.
"""

from rapidfuzz.distance import Postfix, Prefix

from burnish.quality.model.figures import judged_report
from burnish.quality.model.finding import Finding
from burnish.quality.model.report import Report
from burnish_lsp.scores.holding import Judged
from burnish_lsp.scores.module import OpenModule

# An editor adds the closer to a bracket or a quote.
_CHARACTERS_A_KEY = 2


def is_typing(before: OpenModule, now: OpenModule) -> bool:
    """Whether each version since `before` can have come from one key."""
    old, new = before.source, now.source
    head = Prefix.similarity(old, new)
    tail = Postfix.similarity(old[head:], new[head:])
    touched = old[head : len(old) - tail] + new[head : len(new) - tail]
    most = _CHARACTERS_A_KEY * (now.version - before.version)
    return bool(touched) and len(touched.strip()) <= most and "\n" not in touched.strip()


def steady(shown: Judged, now: Judged) -> Report:
    """The new report's findings on the edited lines, and the shown one's on all others."""
    old, new, report = shown.module.lines, now.module.lines, now.report
    above = Prefix.similarity(old, new)
    below = Postfix.similarity(old[above:], new[above:])
    earlier, growth = shown.report.findings, len(new) - len(old)
    findings = [it for it in earlier if it.end_line <= above]
    findings += [it.moved(growth) for it in earlier if it.line > len(old) - below]
    # One that has grown to reach the edit stands for its former self.
    edited = [it for it in report.findings if it.end_line > above and it.line <= len(new) - below]
    findings = list({_place(it): it for it in (*findings, *edited)}.values())
    findings.sort(key=_place)
    if findings == report.findings:
        return report
    return judged_report(report.path, report.functions, findings)


def _place(finding: Finding) -> tuple[int, int, str]:
    return finding.line, finding.column, finding.rule
