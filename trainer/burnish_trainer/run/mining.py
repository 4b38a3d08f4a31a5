"""The first part of a run on day one: records from a repository's commits."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from burnish.feedback.history import authors_named, work_tree
from burnish.feedback.mining import mine
from burnish.feedback.record import Record
from burnish.feedback.store import FeedbackStore
from burnish.registry.scope import folder_key
from burnish.wording import counted, printable
from burnish_trainer.data.records import NEWEST_USED
from burnish_trainer.progress import Progress, counter

_RECORDS_A_REPORT = 100


@dataclass(frozen=True)
class History:
    """The commits under a folder, by the `authors` named, by everyone, or else by the user."""

    folder: Path
    authors: list[str] | None = None
    all_authors: bool = False

    @property
    def project(self) -> str:
        """The key of the project that its records belong to."""
        return folder_key(work_tree(self.folder))

    def records(self, progress: Progress) -> Iterator[Record]:
        """As many as a run uses, newest first."""
        authors = authors_named(self.folder, self.authors, everyone=self.all_authors)
        whose = ", ".join(authors or ["all authors"])
        progress.say("mining", printable(f"Mining the commits of {whose} in {self.project}."))
        advance = counter(progress, "mining", NEWEST_USED // _RECORDS_A_REPORT)
        for number, record in enumerate(islice(mine(self.folder, authors), NEWEST_USED), 1):
            yield record
            if number % _RECORDS_A_REPORT == 0:
                advance()

    def store(self, progress: Progress) -> None:
        """Add its records to the user's."""
        with FeedbackStore() as store:
            added = store.add(self.records(progress))
        progress.say("mining", f"Mined {counted(added, 'new record')}.")
