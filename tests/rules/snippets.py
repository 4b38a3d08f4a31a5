import ast
import textwrap

from burnish.quality.linter.checks import run_checks
from burnish.quality.model.options import Thresholds


def hits(source, cache=None):
    source = textwrap.dedent(source)
    return run_checks(ast.parse(source), source.split("\n"), Thresholds(), cache)


def check(source):
    """The rules that fire on a snippet."""
    return {hit.rule for hit in hits(source)}
