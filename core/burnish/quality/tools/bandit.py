"""The one test of bandit's that neither ruff nor Burnish's own checks have: B615."""

import ast
import re

from burnish.quality.model.finding import Finding
from burnish.quality.rules.security.loaders import UNPINNED_DOWNLOAD
from burnish.quality.syntax.parsing import ParsedModule

# Importing bandit takes longer than scoring most files, so it waits for one of these.
_DOWNLOAD = re.compile(r"from_pretrained|hf_hub_download|snapshot_download|load_dataset")


def unpinned_downloads(module: ParsedModule) -> list[Finding]:
    """A finding at each download from a model hub that names no revision."""
    if not _DOWNLOAD.search(module.source.text):
        return []
    from bandit.core.context import Context
    from bandit.core.utils import get_call_name
    from bandit.plugins.huggingface_unsafe_download import huggingface_unsafe_download

    nodes = list(ast.walk(module.tree))
    aliases = _aliases(nodes)
    rule, column = UNPINNED_DOWNLOAD, module.source.column
    findings: list[Finding] = []
    for call in nodes:
        if not isinstance(call, ast.Call) or not _names_a_hub_repository(call):
            continue
        name = get_call_name(call, aliases)
        seen = {"node": call, "call": call, "qualname": name, "imports": set(aliases.values())}
        if huggingface_unsafe_download(Context(seen)):
            last = call.end_lineno or call.lineno
            start, end = (
                column(call.lineno, call.col_offset),
                column(last, call.end_col_offset or 0),
            )
            message = f"`{name}` downloads whatever is newest; pass a commit hash as `revision`"
            where = (call.lineno, start, last, end)
            findings.append(
                Finding(rule.id, rule.dimension, rule.severity, rule.cwe, *where, message)
            )
    return findings


def _aliases(nodes: list[ast.AST]) -> dict[str, str]:
    aliases: dict[str, str] = {}
    for node in nodes:
        if isinstance(node, ast.Import | ast.ImportFrom):
            package = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            aliases |= {alias.asname or alias.name: package + alias.name for alias in node.names}
    return aliases


def _names_a_hub_repository(call: ast.Call) -> bool:
    """A name that is not written out may as well be a local folder."""
    named = [keyword.value for keyword in call.keywords if keyword.arg == "repo_id"]
    return any(isinstance(argument, ast.Constant) for argument in call.args[:1] + named)
