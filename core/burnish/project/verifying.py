"""`--verify`: of each round of edits, keeps those with which the user's tests pass."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from burnish.errors import BurnishError
from burnish.project.fixing import MAX_ROUNDS, TrialEdit, with_fixes
from burnish.project.trial import Trial

Marks = frozenset[tuple[str, ...]]
# Given the edited files and the refused marks: each file's bytes, and its next edits.
NextRound = Callable[[Mapping[Path, bytes], Marks], Iterable[tuple[Path, bytes, list[TrialEdit]]]]
_Placed = tuple[Path, TrialEdit]


class Verifier:
    """`edited` has each file's bytes with the edits that were kept. No file is left changed."""

    def __init__(self, command: str) -> None:
        self.originals: dict[Path, bytes] = {}
        self.edited: dict[Path, bytes] = {}
        self.refused: list[_Placed] = []
        self.kept = 0
        self.trial = Trial(command)

    def run(self, next_round: NextRound) -> None:
        """Raises BurnishError if the tests fail to begin with."""
        with self.trial:
            self.trial.begin()
            for _ in range(MAX_ROUNDS):
                marks = frozenset(edit.mark for _, edit in self.refused)
                edits: list[_Placed] = []
                for path, data, own in next_round(self.originals | self.edited, marks):
                    self.originals.setdefault(path, data)
                    edits += [(path, edit) for edit in own]
                if not edits:
                    break
                kept = self._bisect([], edits)
                self.edited = self._with(kept)
                self.kept += len(kept)

    def _bisect(
        self, kept: list[_Placed], edits: list[_Placed], *, fail: bool = False
    ) -> list[_Placed]:
        """`kept`, and those of `edits` that pass with them. They may be known to `fail` as one."""
        if not fail and self._passes(kept + edits):
            return kept + edits
        if not (half := len(edits) // 2):
            self.refused += edits
            return kept
        first = self._bisect(kept, edits[:half])
        return self._bisect(first, edits[half:], fail=len(first) == len(kept) + half)

    def _passes(self, edits: list[_Placed]) -> bool:
        return self.trial.passes(self.originals, self._with(edits))

    def _with(self, edits: list[_Placed]) -> dict[Path, bytes]:
        files = dict(self.edited)
        for path in {path for path, _ in edits}:
            fixes = [edit.fix for home, edit in edits if home == path]
            try:
                files[path] = with_fixes(files.get(path, self.originals[path]), path, fixes)
            except BurnishError as error:
                raise BurnishError(f"{path}: {error}") from error
        return files
