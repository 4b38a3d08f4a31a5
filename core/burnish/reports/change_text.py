"""What a change did, for a terminal."""

from collections.abc import Iterator

from burnish.project.change import ChangeReport, FileChange
from burnish.project.scored import safe_fixes
from burnish.reports.change_wording import (
    describe_change,
    describe_settings,
    describe_suppression,
    file_move,
    moved_functions,
    place_of,
    project_moves,
)
from burnish.reports.summary import place
from burnish.reports.terminal import BOLD, DIM, YELLOW, style
from burnish.reports.text_parts import finding_lines, paragraphs, score_text
from burnish.wording import printable

_PLACE = 7


def render_change(change: ChangeReport) -> str:
    """The files that only have scores to show, then the others, then the project's figures."""
    blocks = [list(_file(file)) for file in change.files]
    quiet = [block[0] for block in blocks if len(block) == 1]
    return paragraphs([quiet, *(block for block in blocks if len(block) > 1), _totals(change)])


def _file(file: FileChange) -> Iterator[str]:
    yield f"{style(printable(file.path), BOLD)}  {_move(*file_move(file))}"
    for function, before in moved_functions(file):
        move = _move("new" if before is None else before, function.score)
        yield f"  {printable(function.name)}()  {move}"
    if file.after:
        for it in file.charged:
            old = file.worsened.get(it)
            note = style(f" weighs {it.weight:.1f}, up from {old.weight:.1f}", DIM) if old else ""
            lead = f"  {'worse' if old else 'added'}     {place(it):<{_PLACE}}"
            yield from finding_lines(file.after, it, lead, note)
    for added in file.suppressions:
        words = style(describe_suppression(added), YELLOW)
        yield f"  silenced  {place_of(added):<{_PLACE}}  {words}"
    for it in file.fixed:
        words = f"{it.severity:<8}  {printable(it.message)} [{it.rule}]"
        yield style(f"  fixed     {place(it):<{_PLACE}}  {words}", DIM)


def _totals(change: ChangeReport) -> Iterator[str]:
    moves = project_moves(change)
    score, tests = moves.pop("score"), moves.pop("tests", None)
    if score[1] is not None:
        yield f"{style('Score', BOLD)} {_move(*score)}" + (
            f", tests {_move(*tests)}" if tests else ""
        )
        yield "  " + "  ".join(f"{name} {_move(*move)}" for name, move in moves.items())
    yield describe_change(change)
    yield from (style(printable(sentence), YELLOW) for sentence in describe_settings(change))
    if any(file.charged for file in change.files):
        yield "`burnish rules RULE` explains a finding, and `# burnish: ignore[RULE]` accepts it."
    if fixable := sum(map(safe_fixes, change.results)):
        yield f"--fix can fix about {fixable:,} of them."


def _move(*figures: int | str | None) -> str:
    shown = (str(it) for it in figures if it is not None)
    return " -> ".join(score_text(int(it)) if it.isdigit() else it for it in shown)
