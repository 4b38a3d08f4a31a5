"""A name for each finding that outlasts edits around it, by which a service follows it."""

import hashlib
import json
from collections import Counter
from collections.abc import Sequence

from burnish.project.change import ChangeReport
from burnish.project.scored import Scored, cell_of, function_at
from burnish.quality.model.finding import Finding
from burnish.reports.summary import from_repository


def fingerprints(
    results: Sequence[Scored], change: ChangeReport | None
) -> dict[tuple[str, Finding], str]:
    """By path and finding. They are the same with `--since` as without.

    Each is a digest of the file, the function, the rule, and the finding's rank among those that
    share the three. A line's number or a message's wording would change it for no reason.
    """
    whole = [file.after for file in change.files if file.after] if change else results
    prints = {}
    for scored in (it for it in whole if it.report.findings):
        path = from_repository(scored.path).as_posix()
        seen: Counter[tuple[str, str]] = Counter()
        for finding in scored.report.findings:
            function = function_at(scored.report, finding.line, cell_of(finding))
            kind = (function.name if function else "", finding.rule)
            seen[kind] += 1
            digest = hashlib.sha256(json.dumps([path, *kind, seen[kind]]).encode())
            prints[scored.report.path, finding] = digest.hexdigest()[:32]
    return prints
