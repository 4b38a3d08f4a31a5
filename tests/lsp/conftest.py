import subprocess
from contextlib import ExitStack
from itertools import count

import pytest

from tests.lsp.client import Editor

_names = count()


def shared_editor(tmp_path_factory):
    """The body of a fixture: a server with a home of its own, which must log no traceback."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BURNISH_HOME", str(tmp_path_factory.mktemp("home")))
        shared = Editor()
    with shared:
        yield shared
        assert "Traceback" not in shared.log


@pytest.fixture(scope="package")
def editor(tmp_path_factory):
    """One server for the tests that change no setting. Each opens documents of its own."""
    yield from shared_editor(tmp_path_factory)


@pytest.fixture
def start():
    """Starts servers that last for one test."""
    with ExitStack() as stack:
        yield lambda *args, **kwargs: stack.enter_context(Editor(*args, **kwargs))


@pytest.fixture
def uri():
    return f"untitled:Untitled-{next(_names)}"


@pytest.fixture
def commit(tmp_path):
    """Makes `tmp_path` a repository. Writes and commits a file, and returns its URI."""

    def git(*arguments):
        who = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
        subprocess.run(["git", *who, *arguments], cwd=tmp_path, check=True, capture_output=True)

    def write_and_commit(name, text):
        (tmp_path / name).write_text(text)
        git("add", name)
        git("commit", "--no-gpg-sign", "-m", "Change")
        return (tmp_path / name).as_uri()

    git("init")
    write_and_commit.git = git
    return write_and_commit
