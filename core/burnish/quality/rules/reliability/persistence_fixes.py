"""Fixes for a file that is tested before it is used: the use becomes the test."""

import ast

from burnish.quality.fixes.place import need
from burnish.quality.fixes.site import FixSite
from burnish.quality.rules.fixer import Fixes, fixes
from burnish.quality.rules.reliability.persistence import RACE
from burnish.quality.semantic.calls import (
    call_at,
)


@fixes(RACE)
def _act_at_once(site: FixSite) -> Fixes:
    test, asked = site.node(ast.If), site.call
    is_negated = isinstance(test.test, ast.UnaryOp) and test.test.operand is asked.node
    need(not test.orelse and len(test.body) == 1 and (is_negated or test.test is asked.node))
    only = test.body[0]
    act = need(call_at(site.scope, only.value) if isinstance(only, ast.Expr) else None)
    need(only.lineno == only.end_lineno and "#" not in site.text(test))
    is_of_os = act.name.startswith("os.")
    if is_negated and (act.name == "os.makedirs" or (act.method == "mkdir" and not is_of_os)):
        text = site.text(act.node)[:-1] + (", " if act.arguments else "") + "exist_ok=True)"
        yield site.fix("Let the call allow for it", site.instead(test, text))
        return
    expected = need(_EXPECTED.get((is_negated, act.method)))
    need(asked.method == "exists" or asked.method.endswith("file") != is_negated)
    guard = f"with {site.imported('contextlib.suppress')}({expected}):"
    yield site.fix(
        f"Act, and allow for `{expected}`", site.instead(test, guard, f"\t{site.text(only)}")
    )


_EXPECTED = {
    (True, "mkdir"): "FileExistsError",
    **dict.fromkeys(((False, it) for it in ("remove", "unlink", "rmdir")), "FileNotFoundError"),
}
