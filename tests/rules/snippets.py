import textwrap

from burnish.quality.linter.checks import run_checks
from burnish.quality.model.options import Options
from burnish.quality.syntax.parsing import parse_module
from burnish.quality.syntax.source import Source


def hits(source, cache=None, whole_file=True):
    """The findings of Burnish's own checks."""
    module = parse_module(Source(textwrap.dedent(source)))
    return run_checks(module, Options(), cache, whole_file=whole_file)


def check(source):
    """The rules that fire on a snippet."""
    return {hit.rule for hit in hits(source)}
