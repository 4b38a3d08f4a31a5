"""Wrong suggestions with a name that the project does not have, to be labelled.

The check shares nothing with the steering. It also lists new variables and the members of
libraries, which may well exist.
"""

import builtins
import keyword
import re
import sys

_TEXT = re.compile(r"""#.*|"[^"]*(?:"|$)|'[^']*(?:'|$)""")
_NAME = re.compile(r"(\.?)\b([^\W\d]\w*)")
_ALWAYS = {*dir(builtins), *keyword.kwlist, *sys.stdlib_module_names}


def unknown_names(root, hunk, tally):
    """Each as (name, line). A plain name must be in its file, and an attribute in the project."""
    own = _words(hunk.before + hunk.added + hunk.after) | _ALWAYS
    anywhere = own.union(*(_words(it.read_text(errors="replace")) for it in root.rglob("*.py")))
    for typed, shown, _ in tally["misses"]:
        code = _TEXT.sub(lambda found: " " * len(found[0]), line := typed + shown)
        for name in _NAME.finditer(code):
            if name.end() > len(typed) and name[2] not in (anywhere if name[1] else own):
                yield name[2], line


def _words(text):
    return set(re.findall(r"\w+", text))
