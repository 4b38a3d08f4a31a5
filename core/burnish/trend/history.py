"""Scores a folder at each of its past commits."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from burnish.errors import BurnishError
from burnish.project import git
from burnish.project.batches import Effort
from burnish.project.discovery import would_be_found
from burnish.project.paths import is_directory
from burnish.project.revision import Revision, blob_readers
from burnish.project.scored import Scored
from burnish.project.warm import Warm, collecting_seldom
from burnish.trend.commits import DatedCommit, Period, last_of_each
from burnish.trend.hot_spots import HotSpot, hot_spots
from burnish.trend.points import KeptStandings, Standing, standing_of

WEEKS_A_YEAR = 52


@dataclass(frozen=True)
class Trend:
    """`points` are oldest first. `is_cut_short`: a shallow clone ends within the time asked for."""

    top: Path
    points: list[tuple[DatedCommit, Standing]]
    hot_spots: list[HotSpot]
    is_cut_short: bool


@collecting_seldom()
def trend(folder: Path, period: Period, count: int, effort: Effort) -> Trend:
    """Up to `HEAD`. The effort's `progress` is told the commits done and to do."""
    if not is_directory(folder):
        raise BurnishError(f"there is no folder {folder}. Name one in a git repository.")
    top = git.repository_of(folder, "a trend")
    if (head := git.find_commit(top, "HEAD")) is None:
        raise BurnishError(f"{top} has no commit yet. Make one, or run `burnish score`.")
    commits = last_of_each(top, head, period, count)
    past = _Past(top, folder, replace(effort, progress=lambda done, total: None, warm=Warm()))
    points = []
    for done, commit in enumerate(commits):
        effort.progress(done, len(commits))
        points.append((commit, past.standing(commit.id)))
    if not any(standing.files or standing.unjudged for _, standing in points):
        raise BurnishError(f"those commits have no Python files in {folder}. Name another folder.")
    spots = hot_spots(top, f"{commits[0].id}..{head}", past.results(past.blobs(head)))
    is_cut_short = len(commits) < count and git.is_shallow(top)
    return Trend(top, points, spots, is_cut_short)


class _Past:
    """The files that today's settings would score, as any commit has them."""

    def __init__(self, top: Path, folder: Path, effort: Effort) -> None:
        self._top = top
        self._way = "".join(f"{part}/" for part in folder.resolve().relative_to(top).parts)
        self._is_found: Callable[[str], bool] = would_be_found(top)
        self._effort = effort
        self._kept = KeptStandings(top, self._way)

    def blobs(self, commit: str) -> dict[str, str]:
        blobs = git.blobs_of(self._top, commit)
        return {name: blob for name, blob in blobs.items() if self._is_found(name)}

    def results(self, blobs: dict[str, str]) -> dict[str, Scored]:
        revision = Revision(self._top, blob_readers(self._top, blobs))
        return revision.score((name for name in blobs if name.startswith(self._way)), self._effort)

    def standing(self, commit: str) -> Standing:
        blobs = self.blobs(commit)
        key = self._kept.key(blobs)
        if self._effort.cache and (kept := self._kept.get(key)):
            return kept
        results = list(self.results(blobs).values())
        standing = standing_of(results)
        if self._effort.cache and all(scored.repeatable for scored in results):
            self._kept.put(key, standing)
        return standing
