"""A change in plain sentences, which the formats share."""

from collections import Counter
from collections.abc import Iterator

from burnish.project.change import AddedSuppression, ChangeReport, FileChange
from burnish.project.figures import summarize
from burnish.project.scored import Scored
from burnish.quality.model.finding import worst_first
from burnish.quality.model.report import FunctionScore
from burnish.wording import counted

_SHORT_ID = 10


def describe_change(change: ChangeReport) -> str:
    """The counts of findings and suppressions."""
    added = sum(len(file.added) for file in change.files)
    worse = sum(len(file.worsened) for file in change.files)
    fixed = sum(len(file.fixed) for file in change.files)
    hidden = sum(len(file.suppressions) for file in change.files)
    counts = f"{counted(added, 'finding')} added, {worse:,} worse, {fixed:,} fixed"
    suppressions = f"; {counted(hidden, 'suppression')} added" if hidden else ""
    files = counted(len(change.files), "file")
    return f"Since {change.base[:_SHORT_ID]}, in {files}: {counts}{suppressions}."


def describe_suppression(suppression: AddedSuppression) -> str:
    """Such as `# noqa hides 1 high code-injection`."""
    kinds = Counter((it.severity, it.rule) for it in worst_first(suppression.hides))
    hidden = ", ".join(f"{count} {severity} {rule}" for (severity, rule), count in kinds.items())
    return f"{suppression.text} hides {hidden or 'nothing'}"


def describe_suppressions(change: ChangeReport) -> Iterator[str]:
    """Each with its place, and then the edited settings."""
    for file in change.files:
        for it in file.suppressions:
            yield f"{file.path}:{place_of(it)}: {describe_suppression(it)}"
    yield from describe_settings(change)


def describe_settings(change: ChangeReport) -> Iterator[str]:
    """An edit to the settings can silence more than any comment."""
    for path in change.settings:
        yield f"The change edits the settings in {path}. Both sides are judged by the new ones."


def place_of(suppression: AddedSuppression) -> str:
    """Such as `12`, or `cell 3:12`."""
    return (
        f"cell {suppression.cell}:{suppression.line}" if suppression.cell else f"{suppression.line}"
    )


def project_moves(change: ChangeReport) -> dict[str, tuple[int | None, int | None]]:
    """The project's score, its dimensions and its tests' score, each before and after."""
    before, after = summarize(change.before), summarize(change.after)
    moves = {"score": (before.score, after.score)}
    for name, score in after.dimensions.items():
        moves[name] = (before.dimensions.get(name), score)
    if after.tests:
        moves["tests"] = (before.tests.score if before.tests else None, after.tests.score)
    return moves


def file_move(file: FileChange) -> tuple[str, str]:
    """A file's score before and after, or why it has none."""
    return _figure(file.before, "new"), _figure(file.after, "deleted")


def moved_functions(file: FileChange) -> Iterator[tuple[FunctionScore, int | None]]:
    """The functions whose scores changed, and new ones with a finding; each with its old score."""
    for before, after in file.functions():
        if after and after.score != (before.score if before else 100):
            yield after, before.score if before else None


def _figure(scored: Scored | None, absent: str) -> str:
    if scored is None:
        return absent
    return "not judged" if scored.report.score is None else str(scored.report.score)
