"""What other code relies on: a module's public signatures, and its importers' findings."""

import ast
import re
from collections.abc import Iterator
from posixpath import basename

from burnish.index.modules import stem_of
from burnish.index.project import IndexView
from burnish.index.summary import IndexedFunction, IndexedModule, Origins
from burnish.quality.edits.comparing import is_added, paired
from burnish.quality.edits.subject import Subject
from burnish.quality.linter.checks import CheckCache
from burnish.quality.linter.pipeline import analyse, build_report
from burnish.quality.model.finding import Finding
from burnish.quality.syntax.parsing import FunctionNode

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
    changed = _changed_names(old.index.modules[old.path], new.index.modules[new.path])
    gone = changed - {name.rpartition(".")[2] for _, name in _outward(new.index.modules[new.path])}
    for path in _users(old, changed, gone, before) if changed else ():
        if found := before.context.read(path):
            text, options = found
            cache, lines = CheckCache(), text.splitlines() or [""]
            analyses = (
                analyse(text, _IMPORTER, options, cache, view=IndexView(it.index, path), slow=False)
                for it in (old, new)
            )
            was, now = (build_report(it, _IMPORTER, options).findings for it in analyses)
            pairs = paired(was, now, (lines, lines))
            yield from ((path, it) for earlier, it in pairs if it and is_added(earlier, it))


def _changed_names(old: IndexedModule, new: IndexedModule) -> set[str]:
    """The last names of all that an importer could now see differently."""
    was, now = _outward(old), _outward(new)
    changed = (name for (kind, name), it in was.items() if now.get((kind, name), ()) != it)
    parts = (name.removesuffix(".__init__") for name in changed if name and "<" not in name)
    return {name.rpartition(".")[2] for name in parts}


def _outward(module: IndexedModule) -> dict[tuple[str, str], object]:
    return {
        **{("name", name): value for name, value in module.names.items()},
        **{("class", name): it._replace(members={}) for name, it in module.classes.items()},
        **{
            ("member", f"{name}.{member}"): value
            for name, it in module.classes.items()
            for member, value in it.members.items()
        },
        **{("function", name): _seen_by_callers(it) for name, it in module.functions.items()},
    }


def _seen_by_callers(function: IndexedFunction) -> object:
    def placeless(origins: Origins) -> set[object]:
        return {
            (it._replace(line=0, call=0, checks=()), it.call >= 0 and function.calls[it.call].name)
            for it in origins
        }

    flows = (function.returned, function.changed, *dict(function.stored).values())
    rest = function._replace(calls=(), returned=(), changed=(), stored=(), always=())
    return rest, list(map(placeless, flows))


def _users(view: IndexView, names: set[str], gone: set[str], subject: Subject) -> Iterator[str]:
    """The files that name both the module, or one of its classes, and something that changed."""
    own = view.index.modules[view.path]
    homes = {basename(stem_of(view.path)), *(name.partition(".")[0] for name in own.classes)}
    home = re.compile(rf"\b(?:{'|'.join(map(re.escape, homes))})\b|\bfrom \.+ import\b")
    for path, module in view.index.modules.items():
        if path == view.path:
            continue
        if module.functions:
            if home.search(" ".join(_imported(module))) and names & _mentioned(module):
                yield path
        # The index holds nothing of a test.
        elif gone and (found := subject.context.read(path)):
            imports = "\n".join(re.findall(r"(?m)^\s*(?:from|import) (?:.*\([^)]*|.*)", found[0]))
            if home.search(imports) and any(name in found[0] for name in gone):
                yield path


def _imported(module: IndexedModule) -> Iterator[str]:
    yield from (*module.imports, *module.stars, *module.names.values())
    if any(value.count(".") == 1 and value[0] == "<" for value in module.names.values()):
        yield "from . import"


def _mentioned(module: IndexedModule) -> set[str]:
    called = (site.name for it in module.functions.values() for site in it.calls)
    dotted = {*called, *module.imports, *module.names.values()}
    return {*module.referenced, *(name.rpartition(".")[2] for name in dotted)}
