"""The logger that a fix writes to."""

import ast
import re

from burnish.index import api
from burnish.quality.fixes.importing import definition
from burnish.quality.fixes.place import need
from burnish.quality.fixes.site import FixSite
from burnish.quality.model.finding import Edit
from burnish.quality.semantic.names import name_of
from burnish.quality.semantic.tree import path_of

_NAMES = ("logger", "log", "LOGGER", "LOG", "_logger", "_LOGGER", "_log")


def is_standard(site: FixSite, logger: ast.expr | None) -> bool:
    """Whether it surely fills `%s` and takes `exc_info`. Loguru's, and many others, do not."""
    name = name_of(site.scope, logger)
    if name in ("logging", "logging.getLogger()") or path_of(logger).endswith("app.logger"):
        return True
    own = re.escape(path_of(logger))
    # The file's other messages show what a project's own logger takes.
    fills = own and re.search(
        rf"\b{own}\.\w+\(\s*(['\"])[^'\"]*%[sr][^'\"]*\1,", site.file.source.text
    )
    return bool(fills or (name and site.scope.facts.project(api.is_standard_logger, name)))


def report(site: FixSite, level: str, message: str) -> str:
    """A statement that logs the error being handled, to the file's logger or to a new one."""
    text, model = site.string(message), site.file.model
    defined = model.scope(model.top).bindings.local
    names = (it for it in _NAMES if it in defined and it not in site.scope.bindings.local)
    # One that is made here goes before one that is imported, which may be a module.
    for name in sorted(names, key=lambda it: defined[it][0].kind == "import"):
        need(site.scope.function or getattr(defined[name][0].node, "lineno", 0) < site.finding.line)
        symbol = model.symbol(name)
        if symbol and symbol.name.startswith(("math.", "numpy.")):
            continue
        if symbol and symbol.name == "logging.getLogger()" and level != "exception":
            return f"{name}.{level}({text}, exc_info=True)"
        return f"{name}.exception({text})"
    _define(site)
    if level == "exception":
        return f"logger.exception({text})"
    return f"logger.{level}({text}, exc_info=True)"


def _define(site: FixSite) -> None:
    need(not site.file.uses.bindings["logger"] and not site.file.uses.reads["logger"])
    need(not site.file.model.scope(site.file.model.top).bindings.stars)
    made = definition(site.file, f"logger = {site.imported('logging.getLogger')}(__name__)")
    need(site.scope.function or made.line <= site.finding.line)
    if site.needs and (site.needs[-1].line, site.needs[-1].column) == (made.line, made.column):
        text = site.needs.pop().text
        joined = (
            f"{text.rstrip()}\n\n{made.text.lstrip()}" if made.column == 1 else text + made.text
        )
        made = Edit(made.line, made.column, made.line, made.column, joined)
    site.needs.append(made)
