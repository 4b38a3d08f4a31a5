"""The hunks that later commits added, each in the project as it stood when it was written."""

import re
import subprocess
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from burnish.errors import BurnishError

MIN_LINES, MAX_LINES = 4, 10
# More files than this is a reformatting or a rename, which nobody types.
MAX_FILES = 10
_GENERATED = re.compile(r"(^|/)(migrations|alembic)/")
_HEADER = re.compile(r"^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@", re.MULTILINE)
_NEEDED = ("*.py", "*.toml", ".gitignore")


@dataclass(frozen=True)
class Hunk:
    """`added` goes between `before` and `after`. Its first `size` characters are typed."""

    commit: str
    path: Path
    before: str
    added: str
    after: str

    @property
    def size(self):
        ends = [line.end() for line in re.finditer(r"\S.*", self.added)]
        return ends[:MAX_LINES][-1]

    @property
    def lines(self):
        return min(MAX_LINES, _count_lines(self.added))


def add_history_options(parser):
    parser.add_argument("repository", type=Path)
    parser.add_argument("--cut", type=int, default=200, help="start so many commits before HEAD")
    parser.add_argument("--lines", type=int, default=1000, help="stop after so many lines")


@contextmanager
def scratch_clone(repository):
    """The repository itself is only read."""
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder).resolve()
        _git(root, "clone", "--quiet", "--shared", "--no-checkout", repository.resolve(), ".")
        _git(root, "sparse-checkout", "set", "--no-cone", *_NEEDED)
        yield root


def hunks(root, cut, lines):
    """The longest hunk of each commit, oldest first. The files in `root` follow along.

    One hunk a commit spreads few lines over many commits, which are what is resampled.
    """
    for commit in _commits_after(root, cut):
        span = (f"{commit}^", commit, "--", "*.py")
        listed = _git(root, "diff", "--name-only", "-z", "--diff-filter=AM", *span)
        names = listed.split("\0")[:-1]
        written = [name for name in names if not _GENERATED.search(name)]
        found = [h for name in written[: MAX_FILES + 1] for h in _hunks_in(root, commit, name)]
        if not found or len(names) > MAX_FILES:
            continue
        hunk = max(found, key=lambda it: it.lines)
        _lay_out(root, hunk, names)
        yield hunk
        if (lines := lines - hunk.lines) <= 0:
            return


def clone_before(repository, cut, folder):
    """A clone whose HEAD has none of the commits that are replayed, to train on."""
    later = _commits_after(repository, cut)
    _git(Path(), "clone", "--quiet", "--shared", "--no-checkout", repository.resolve(), folder)
    _git(folder, "checkout", "--quiet", "--detach", f"{later[0]}^")
    if not set(later).isdisjoint(_git(folder, "rev-list", "HEAD").split()):
        raise BurnishError("the commits' dates are out of order at that cut. Choose another.")


def _commits_after(root, cut):
    options = ("--no-merges", "--min-parents=1", f"-{cut}", "--format=%H")
    return _git(root, "log", *options, "--", "*.py").split()[::-1]


def _hunks_in(root, commit, name):
    diff = _git(root, "diff", "--unified=0", f"{commit}^", commit, "--", name)
    is_new = "\nnew file mode " in diff
    old = [] if is_new else _lines_of(root, f"{commit}^:{name}")
    new = _lines_of(root, f"{commit}:{name}")
    for header in _HEADER.finditer(diff):
        old_start, removed, start, count = (int(number or 1) for number in header.groups())
        added = "".join(new[start - 1 : start - 1 + count])
        if _count_lines(added) >= MIN_LINES:
            after = "".join(old[old_start + max(0, removed - 1) :])
            yield Hunk(commit, root / name, "".join(new[: start - 1]), added.rstrip(), "\n" + after)


def _lay_out(root, hunk, names):
    """The commit's earlier files are written already, and its later ones are not."""
    _git(root, "checkout", "--quiet", "--force", f"{hunk.commit}^")
    _git(root, "clean", "--quiet", "--force", "-d")
    if earlier := names[: names.index(hunk.path.relative_to(root).as_posix())]:
        _git(root, "checkout", "--quiet", hunk.commit, "--", *earlier)
    hunk.path.parent.mkdir(parents=True, exist_ok=True)
    hunk.path.write_text(hunk.before + hunk.after, encoding="utf-8")


def _lines_of(root, blob):
    return re.findall(r".*\n|.+", _git(root, "show", blob))


def _count_lines(text):
    return len(re.findall(r"\S.*", text))


def _git(root, *arguments):
    command = ["git", "-C", root, *arguments]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
    if done.returncode:
        raise BurnishError(f"git says: {done.stderr.strip()}. Name a repository with its history.")
    return done.stdout
