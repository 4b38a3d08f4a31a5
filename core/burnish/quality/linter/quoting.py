"""No finding quotes a secret. Messages go into reports, caches and other people's screens."""

import re
from dataclasses import replace

from burnish.quality.model.finding import Finding
from burnish.secrets.masking import Quotations

_MAY_QUOTE = re.compile(r"[\"']|`[^`]*\d|\d{4}")


def without_secrets(findings: list[Finding], source: str) -> list[Finding]:
    """The findings, with the source's secrets masked in their messages and their fixes' titles."""
    texts = (it.message + (it.fix.title if it.fix else "") for it in findings)
    if not any(map(_MAY_QUOTE.search, texts)):
        return findings
    masked = Quotations(source).masked
    return [
        replace(
            finding,
            message=masked(finding.message),
            fix=finding.fix and replace(finding.fix, title=masked(finding.fix.title)),
        )
        for finding in findings
    ]
