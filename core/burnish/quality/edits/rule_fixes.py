"""The fixes of a finding's own rule."""

import logging
from collections.abc import Iterator
from dataclasses import replace

from burnish.quality.edits.proposal import Proposal
from burnish.quality.edits.subject import Subject
from burnish.quality.fixes.file import FixedFile
from burnish.quality.fixes.place import UnfixableError
from burnish.quality.fixes.site import FixSite
from burnish.quality.fixes.spent import without_spent_imports
from burnish.quality.fixes.wrapping import wrapped
from burnish.quality.model.finding import Finding, Fix
from burnish.quality.rules.catalogue import defined
from burnish.quality.rules.fixer import Fixer

logger = logging.getLogger(__name__)


def _carried(subject: Subject, finding: Finding) -> Iterator[Proposal]:
    """The fix that came with a finding, as ruff's do."""
    if finding.fix and subject.file:
        yield from _proposed(subject.file, finding, finding.fix)


def rule_fixes(subject: Subject, finding: Finding) -> Iterator[Proposal]:
    """A safe one that came with the finding, then Burnish's own, then any other that came."""
    if (file := subject.file) is None:
        return
    is_safe = finding.fix is not None and finding.fix.safe
    yield from _carried(subject, finding) if is_safe else ()
    for fixer in (it for it in defined(Fixer, "_fixes") if it.rule.id == finding.rule):
        yield from _written(file, finding, fixer)
    yield from () if is_safe else _carried(subject, finding)


def _written(file: FixedFile, finding: Finding, fixer: Fixer) -> Iterator[Proposal]:
    site = FixSite(file, finding)
    try:
        for fix in fixer.run(site):
            yield from _proposed(file, finding, without_spent_imports(fix, file), site.placeholder)
    except UnfixableError:
        return
    except Exception:
        # Odd code must cost one finding its fix, and not a file all of them.
        logger.debug("Fixing %s on line %d failed", finding.rule, finding.line, exc_info=True)


def _proposed(file: FixedFile, finding: Finding, fix: Fix, name: str = "") -> Iterator[Proposal]:
    if finding.rule in file.style.unsafe:
        fix = replace(fix, safe=False)
    if fitted := wrapped(fix, file):
        yield Proposal(f"fix.{finding.rule}", fitted, finding, placeholder=name)
