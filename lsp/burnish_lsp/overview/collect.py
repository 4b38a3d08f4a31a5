"""The child process: prints the overview of the folders that it is given, as JSON."""

import json
import sys
from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from burnish.errors import BurnishError
from burnish.priority import give_way
from burnish.project.scored import Scored, cell_of
from burnish.project.scoring import score_paths
from burnish.reports.summary import summarize, worst_files, worst_functions
from burnish.schedule.status import schedule_status
from burnish.store.adapters import Registry
from burnish.store.feedback import FeedbackStore
from burnish.store.statistics import daily

MOST_LISTED = 20


def overview(roots: Sequence[Path]) -> dict[str, Any]:
    """A part that cannot be read is empty, and `problems` says why."""
    problems: list[str] = []

    def attempt(read: Callable[[], Any], otherwise: object) -> Any:
        try:
            return read()
        except (BurnishError, OSError) as error:
            problems.append(str(error))
            return otherwise

    # By path, as one root may lie inside another.
    results = {s.path: s for root in roots for s in attempt(partial(score_paths, [root]), [])}
    return {
        "workspace": _workspace(list(results.values()), roots),
        "daily": attempt(lambda: [_in_camel_case(asdict(day)) for day in daily()], []),
        "adapters": attempt(_adapters, []),
        "paused": attempt(_paused, None),
        "schedule": attempt(lambda: _in_camel_case(asdict(schedule_status())), None),
        "problems": list(dict.fromkeys(problems)),
    }


def _workspace(results: Sequence[Scored], roots: Sequence[Path]) -> dict[str, Any]:
    summary = summarize(results)
    files = [
        _named(scored.path, roots)
        | {"score": scored.report.score, "findings": len(scored.report.findings)}
        for scored in worst_files(results)
        if scored.report.score is not None
    ]
    functions = [
        _named(scored.path, roots)
        | {"name": f.name, "line": f.line - 1, "cell": cell_of(f), "score": f.score}
        for scored, f in worst_functions(results, MOST_LISTED)
    ]
    return {
        "score": summary.score,
        "dimensions": summary.dimensions or None,
        "judged": summary.judged,
        "unjudged": summary.unjudged,
        "findings": sum(summary.severities.values()),
        "files": files[:MOST_LISTED],
        "functions": functions,
    }


def _named(path: Path, roots: Sequence[Path]) -> dict[str, Any]:
    """With several roots, a path starts with its root's name."""
    root = next((root for root in roots if path.is_relative_to(root)), path.parent)
    shown = path.relative_to(root.parent if len(roots) > 1 else root)
    return {"uri": path.absolute().as_uri(), "path": shown.as_posix()}


def _adapters() -> list[dict[str, Any]]:
    registry = Registry()
    adapters = sorted(registry.list(), key=lambda adapter: -adapter.created)
    active = {base: registry.active(base) for base in {adapter.base for adapter in adapters}}
    shown = ("id", "base", "kind", "created", "parent", "gate")
    return [
        {name: getattr(adapter, name) for name in shown}
        | {"active": active[adapter.base] == adapter}
        for adapter in adapters
    ]


def _paused() -> bool:
    with FeedbackStore() as store:
        return store.paused


def _in_camel_case(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    return {_camel(key): _in_camel_case(item) for key, item in value.items()}


def _camel(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(map(str.title, rest))


def main() -> None:
    """Give way to the editor's own analysis, and print."""
    give_way()
    json.dump(overview([Path(root) for root in sys.argv[1:]]), sys.stdout)


if __name__ == "__main__":
    main()
