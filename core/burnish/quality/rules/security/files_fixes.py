"""Fixes for files that other users can get at."""

import ast
import stat

from burnish.quality.fixes.place import need
from burnish.quality.fixes.site import FixSite
from burnish.quality.rules.fixer import Fixes, fixes
from burnish.quality.rules.security.files import PERMISSIONS, TEMPORARY
from burnish.quality.semantic.names import text_of


@fixes(PERMISSIONS)
def _not_for_others(site: FixSite) -> Fixes:
    call = site.call
    modes = (
        it for it in call.arguments if isinstance(it, ast.Constant) and isinstance(it.value, int)
    )
    mode = need(list(modes))[-1]
    others = stat.S_IWGRP | stat.S_IWOTH
    bits = int(str(mode.value))
    text = f"0o{others if call.method == 'umask' else bits & ~others:03o}"
    yield site.fix("Let only the owner write", site.replace(mode, text))


@fixes(TEMPORARY)
def _in_a_folder_of_its_own(site: FixSite) -> Fixes:
    call = site.call
    need(call.name == "tempfile.mktemp" and not call.args and call.keywords.keys() <= {"suffix"})
    suffix = need(text_of(site.scope, call.keywords["suffix"])) if call.keywords else ""
    join, folder = site.imported("os.path.join"), site.imported("tempfile.mkdtemp")
    text = f"{join}({folder}(), {site.string(f'file{suffix}')})"
    yield site.fix("Name a file in a new private folder", site.replace(call.node, text))
