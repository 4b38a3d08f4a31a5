"""Fixing a text that is in no project."""

from burnish.project.fixing import fix_parts
from burnish.quality.edits.sources import checked_edits
from burnish.quality.edits.subject import EditContext, Subject
from burnish.quality.model.style import Style


def fix_source(source, path="<string>", *, unsafe=False):
    return fix_parts(Subject(source, EditContext(path)), unsafe=unsafe)[0]


def fixed_once(source, rule, **style):
    """The text after the fix of a rule's first finding, or None if none is offered."""
    subject = Subject(source, EditContext(style=Style(**style)))
    [finding, *_] = [it for it in subject.report.findings if it.rule == rule]
    edits = (it for it in checked_edits(subject, finding) if it.proposal.kind == f"fix.{rule}")
    return next((it.after.text for it in edits), None)
