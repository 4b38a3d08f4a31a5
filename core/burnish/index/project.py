"""The index of one project, and one file's view of it."""

import builtins
import sys
from collections.abc import Callable, Hashable, Mapping
from functools import cached_property
from posixpath import dirname, join
from typing import Any, Concatenate, ParamSpec, TypeVar

from burnish.index.modules import Layout
from burnish.index.summary import LOCAL, PACKAGE, IndexedModule

P = ParamSpec("P")
T = TypeVar("T")

# The path of a text that is in no index.
ALONE = "<text>"
# A query, the path that it is asked from if not the file's own, and its further arguments.
Question = tuple[Callable[..., Any], str | None, tuple[Hashable, ...]]


class Index:
    """The modules by their paths from the project's folder. It never changes.

    Queries are functions of an index. Each is limited by a depth and not by what is under way, so
    no answer depends on the order of the questions. An index of a lone text is not `whole`: it
    cannot show who calls a function.
    """

    def __init__(self, modules: Mapping[str, IndexedModule], *, whole: bool = True) -> None:
        self.modules = modules
        self.whole = whole
        self._answers: dict[object, Any] = {}

    @cached_property
    def layout(self) -> Layout:
        return Layout(self.modules)

    def ask(self, query: Callable[Concatenate["Index", P], T], *args: P.args, **_: P.kwargs) -> T:
        """A query's answer, worked out once."""
        key = (query, args)
        if key not in self._answers:
            self._answers[key] = query(self, *args, **_)
        answer: T = self._answers[key]
        return answer

    def agrees(self, path: str, answers: Mapping[Question, object]) -> bool:
        """Whether a file would get the same answers from this index."""
        return all(
            self.ask(query, path if place is None else place, *args) == was
            for (query, place, args), was in answers.items()
        )


def import_root(index: Index, path: str, name: str) -> str | None:
    """The project's folder in which `import name` finds its module, as a path of a file there."""
    stem = index.layout.top_level(name, path)
    return None if stem is None else join(dirname(stem), "*")


def is_indexed(index: Index, path: str) -> bool:
    """Tests and notebooks are not: nothing imports them, and what they pass is no evidence."""
    return path in index.modules and bool(index.modules[path].functions)


class IndexView:
    """The only way in which a file's findings depend on other files. `answers` has all of that."""

    def __init__(self, index: Index, path: str) -> None:
        self.index = index
        self.path = path
        self.answers: dict[Question, object] = {}

    def ask(self, query: Callable[..., T], *args: Hashable) -> T:
        """A query's answer for this file."""
        answer = self.answers[query, None, args] = self.index.ask(query, self.path, *args)
        return answer

    def ask_about(self, query: Callable[..., T], name: str, *args: Hashable) -> T | None:
        """A query's answer on a qualified name. None if that cannot be the project's."""
        if not self.knows(name):
            return None
        if name.startswith((LOCAL, PACKAGE, ".")) or not name:
            return self.ask(query, name, *args)
        # Most files that import a name mean the same by it, and so share one answer.
        root = self.ask(import_root, _first_of(name))
        answer = self.answers[query, root, (name, *args)] = self.index.ask(query, root, name, *args)
        return answer

    def knows(self, name: str) -> bool:
        """Whether a qualified name may lead into the project. Most lead to a library."""
        if name.startswith(LOCAL):
            return self.ask(is_indexed)
        first = _first_of(name)
        if first in sys.stdlib_module_names or hasattr(builtins, first):
            return False
        return first in ("", PACKAGE) or self.ask(import_root, first) is not None


def _first_of(name: str) -> str:
    return name.partition(".")[0].removesuffix("()")


class Neighbours:
    """What one text can learn of other functions: from its project, or else from itself alone."""

    def __init__(self, view: IndexView | None, own: Callable[[], IndexedModule]) -> None:
        self.view = view
        self._own = own

    def project(self, query: Callable[..., T], name: str, *args: Hashable) -> T | None:
        """The project's answer on a qualified name. None if that cannot be the project's."""
        return self.view.ask_about(query, name, *args) if self.view else None

    def flow(self, query: Callable[..., T], name: str, *args: Hashable) -> T | None:
        """The same, but a text that is in no index answers for its own functions."""
        if name.startswith(LOCAL) and not (self.view and self.view.knows(name)):
            return self._alone.ask(query, ALONE, name, *args)
        return self.project(query, name, *args)

    @cached_property
    def _alone(self) -> Index:
        return Index({ALONE: self._own()}, whole=self.view is not None)
