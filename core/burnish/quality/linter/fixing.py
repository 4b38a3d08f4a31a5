"""Scoring and fixing in turn, until no safe fix is left."""

from burnish.quality.fixes.applying import apply_edits, safe_edits
from burnish.quality.linter.pipeline import score
from burnish.quality.model.options import DEFAULT_OPTIONS, Options

# One fix can uncover the next, as when the last use of an import goes.
MAX_ROUNDS = 10


def fix_source(
    source: str,
    path: str = "<string>",
    options: Options = DEFAULT_OPTIONS,
    unused: frozenset[str] | None = None,
) -> str:
    """The source with every safe fix applied. Source that cannot be judged is left as it is."""
    report = score(source, path, options)
    for _ in range(MAX_ROUNDS):
        if report.error or not (edits := safe_edits(report.findings, unused)):
            break
        fixed = apply_edits(source, edits)
        report = score(fixed, path, options)
        if not report.error:
            source = fixed
    return source
