"""Fixing a text that is in no project."""

from burnish.project.fixing import fix_parts
from burnish.quality.edits.subject import EditContext, Subject


def fix_source(source, path="<string>", *, unsafe=False):
    return fix_parts(Subject(source, EditContext(path)), unsafe=unsafe)[0]
