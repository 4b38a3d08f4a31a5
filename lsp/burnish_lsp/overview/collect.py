"""The child process: prints the overview of the folders that it is given, as JSON."""

import json
import sys
from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from burnish.errors import BurnishError
from burnish.feedback.statistics import daily
from burnish.feedback.store import FeedbackStore
from burnish.project.batches import Effort
from burnish.project.content import is_notebook
from burnish.project.figures import summarize
from burnish.project.scored import Scored, cell_of
from burnish.project.scoring import score_paths
from burnish.registry.activations import choice_in
from burnish.registry.adapters import Registry
from burnish.registry.model_choice import current_model
from burnish.registry.runs import unfinished_run_state
from burnish.registry.scope import NO_PROJECT, folder_key
from burnish.reports.summary import worst_files, worst_functions
from burnish.schedule.status import schedule_status
from burnish.system.priority import give_way

MAX_LISTED = 20


def overview(part: str, roots: Sequence[Path]) -> dict[str, Any]:
    """What cannot be read is empty, and `problems` says why."""
    problems: list[str] = []

    def attempt(read: Callable[[], Any], otherwise: object) -> Any:
        try:
            return read()
        except (BurnishError, OSError) as error:
            problems.append(str(error))
            return otherwise

    answer: dict[str, Any] = {}
    if part == "trend":
        answer["trends"] = [
            it for root in roots if (it := attempt(partial(_trend, root, roots), None))
        ]
    if part in ("all", "workspace"):
        # By path, as one root may lie inside another.
        found = {s.path: s for root in roots for s in attempt(partial(score_paths, [root]), [])}
        answer["workspace"] = _workspace(list(found.values()), roots)
        if problems:  # A mean that leaves a folder out would pass for a gain.
            answer["workspace"] |= {"score": None, "dimensions": None, "tests": None}
    if part in ("all", "learning"):
        projects = list(dict.fromkeys(map(folder_key, roots))) or [NO_PROJECT]
        answer |= {
            "daily": attempt(lambda: [_in_camel_case(asdict(day)) for day in daily()], []),
            "adapters": attempt(partial(_adapters, projects), []),
            "serving": attempt(partial(_serving, projects), None),
            "unfinished": attempt(_unfinished, None),
            "paused": attempt(_paused, None),
            "schedule": attempt(lambda: _in_camel_case(asdict(schedule_status())), None),
        }
    return answer | {"problems": list(dict.fromkeys(problems))}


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
        for scored, f in worst_functions(results, MAX_LISTED)
    ]
    not_judged = [
        _named(it.path, roots) | {"error": it.report.error, "line": _line_of_error(it)}
        for it in results
        if it.report.score is None
    ]
    return {
        "score": summary.score,
        "dimensions": summary.dimensions or None,
        "tests": summary.tests.score if summary.tests else None,
        "judged": len(results) - summary.unjudged,
        "unjudged": summary.unjudged,
        "findings": sum(summary.severities.values()),
        "files": files[:MAX_LISTED],
        "functions": functions,
        "notJudged": not_judged[:MAX_LISTED],
    }


def _trend(root: Path, roots: Sequence[Path]) -> dict[str, Any]:
    from burnish.reports.trend import trend_fields
    from burnish.trend.history import WEEKS_A_YEAR, trend

    found = trend(root, "week", WEEKS_A_YEAR, Effort())
    way = root.resolve().relative_to(found.top)
    spots = [
        asdict(it) | _named(root / Path(it.path).relative_to(way), roots) | {"line": it.line - 1}
        for it in found.hot_spots
    ]
    return {"folder": root.name, "points": trend_fields(found)["points"], "hotSpots": spots}


def _line_of_error(scored: Scored) -> int:
    return 0 if is_notebook(scored.path) else (scored.report.error_line or 1) - 1


def _named(path: Path, roots: Sequence[Path]) -> dict[str, Any]:
    """With several roots, a path starts with its root's name."""
    root = next((root for root in roots if path.is_relative_to(root)), path.parent)
    shown = path.relative_to(root.parent if len(roots) > 1 else root)
    return {"uri": path.absolute().as_uri(), "path": shown.as_posix()}


def _adapters(projects: Sequence[str]) -> list[dict[str, Any]]:
    """One is `active` if any of the open projects gets it."""
    registry = Registry()
    adapters = sorted(registry.list(), key=lambda adapter: -adapter.created)
    bases = {adapter.base for adapter in adapters}
    active = {choice_in(it, served) for served in map(registry.served, bases) for it in projects}
    places = registry.places(adapters)
    shown = ("id", "base", "kind", "created", "parent", "gate", "verdict")
    return [
        {name: getattr(adapter, name) for name in shown}
        | {"active": adapter.id in active, "projects": places[adapter.id]}
        for adapter in adapters
    ]


def _serving(projects: Sequence[str]) -> dict[str, Any] | None:
    """The model in use, its adapter in the open projects, and what a rollback would do.

    Once any project has its own adapter, a choice in the editor is for the open `projects` alone.
    """
    if (base := current_model()) is None:
        return None
    registry = Registry()
    served, earlier = registry.served(base), registry.after_rollback(base)
    last, rollback = registry.choices(base)[-1], None
    if earlier:
        target = choice_in(last.projects[0] if last.projects else None, earlier)
        rollback = {"adapter": target, "from": last.adapter, "projects": last.projects}
    return {
        "model": base,
        "adapter": next(filter(None, (choice_in(it, served) for it in projects)), None),
        "projects": projects if len(served) > 1 else None,
        "rollback": rollback,
    }


def _unfinished() -> dict[str, Any] | None:
    run = unfinished_run_state()
    can_go_on = run and (not run.step or (run.folder / f"checkpoint-{run.step}").is_dir())
    return (
        {"id": run.folder.name, "kind": run.kind, "step": run.step} if run and can_go_on else None
    )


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
    json.dump(overview(sys.argv[1], [Path(root) for root in sys.argv[2:]]), sys.stdout)


if __name__ == "__main__":
    main()
