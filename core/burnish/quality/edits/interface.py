"""What other code relies on: a module's public signatures, and its importers' findings."""

import ast
import re
from collections.abc import Iterable, Iterator
from posixpath import basename

from burnish.index.modules import INIT, stem_of
from burnish.index.outward import seen_differently
from burnish.index.project import IndexView
from burnish.index.summary import PACKAGE, IndexedModule
from burnish.quality.edits.comparing import is_added, paired
from burnish.quality.edits.subject import Subject
from burnish.quality.linter.checks import CheckCache
from burnish.quality.linter.pipeline import analyse, build_report
from burnish.quality.model.finding import Finding
from burnish.quality.model.options import Options
from burnish.quality.syntax.parsing import FunctionNode
from burnish.quality.syntax.source import normalize

# Under its own name, a test would be spared the rules on unknown names.
_IMPORTER = "importer.py"
_BLOCKS = ("body", "handlers", "cases", "orelse", "finalbody")


def changed_signature(before: ast.Module, after: ast.Module) -> str | None:
    """The first public function or class that is gone, or that is called in another way."""
    now = dict(_signatures(after, ""))
    was = dict(_signatures(before, ""))
    return next((name for name, signature in was.items() if now.get(name) != signature), None)


def _signatures(owner: ast.AST, prefix: str) -> Iterator[tuple[str, object]]:
    for node in (it for block in _BLOCKS for it in getattr(owner, block, ())):
        if not isinstance(node, FunctionNode | ast.ClassDef):
            yield from _signatures(node, prefix)
        elif not node.name.startswith("_") or node.name.endswith("__"):
            if isinstance(node, ast.ClassDef):
                yield prefix + node.name, [ast.dump(base) for base in node.bases]
                yield from _signatures(node, f"{prefix}{node.name}.")
            else:
                yield prefix + node.name, (type(node), _parameters(node.args))


def _parameters(it: ast.arguments) -> object:
    """Their names, kinds and order, and which may be left out."""
    groups = (it.posonlyargs, it.args, it.kwonlyargs)
    optional = len(it.defaults), [default is None for default in it.kw_defaults]
    return [[arg.arg for arg in group] for group in groups], optional, not it.vararg, not it.kwarg


def added_elsewhere(before: Subject, after: Subject) -> Iterator[tuple[str, Finding]]:
    """The findings that the edit adds to the files that import this one, with their paths."""
    old, new = before.view, after.view
    if old is None or new is None or old is new:
        return
    changed, gone = seen_differently(before.summary, after.summary)
    for path in _users(old, changed, gone, before) if changed else ():
        if found := before.context.read(path):
            views = IndexView(old.index, path), IndexView(new.index, path)
            yield from ((path, it) for it in _added_to(*found, views))


def _added_to(text: str, options: Options, views: Iterable[IndexView]) -> Iterator[Finding]:
    cache, lines = CheckCache(), normalize(text).split("\n")
    analyses = (analyse(text, _IMPORTER, options, cache, view=it, slow=False) for it in views)
    before, after = (build_report(it, _IMPORTER, options).findings for it in analyses)
    return (new for old, new in paired(before, after, (lines, lines)) if new and is_added(old, new))


def _users(view: IndexView, changed: set[str], gone: set[str], subject: Subject) -> Iterator[str]:
    """The files that may take from the module something that changed."""
    stem = re.escape(basename(stem_of(view.path)))
    names = "|".join(re.escape(it.partition(".")[0]) for it in changed)
    members = {it.rpartition(".")[2] for it in changed}
    # By its name, by `*`, or through the module. `from . import` does not spell a package's name.
    home = rf"(?:\b{stem}|{PACKAGE})" if view.path.endswith(INIT) else rf"\b{stem}"
    direct, whole = re.compile(rf"{home}\.(?:{names})\b"), re.compile(rf"{home}$", re.MULTILINE)
    lost = re.compile(
        rf"\b{stem}(?:\.| import (?:\([^)]*|.*))\b(?:{'|'.join(map(re.escape, gone))})\b"
    )

    def is_user(path: str, module: IndexedModule) -> bool:
        if module.functions:
            return _takes(module, direct, whole, members)
        # The index holds nothing of a test.
        return bool(gone and (found := subject.context.read(path)) and lost.search(found[0]))

    return (
        path for path, it in view.index.modules.items() if path != view.path and is_user(path, it)
    )


def _takes(
    module: IndexedModule, direct: re.Pattern[str], whole: re.Pattern[str], members: set[str]
) -> bool:
    """`direct` matches a changed name in its module, and `whole` that module."""
    imported = [*module.imports, *module.stars, *module.names.values()]
    is_direct = direct.search("\n".join(imported))
    if not is_direct and not whole.search("\n".join(imported)):
        return False
    called = [site.name for it in module.functions.values() for site in it.calls]
    if is_direct or module.stars:
        last = {name.rpartition(".")[2] for name in (*called, *imported)}
        return not members.isdisjoint(last | module.referenced)
    return any(map(direct.search, called)) or bool(
        members & module.referenced - module.names.keys()
    )
