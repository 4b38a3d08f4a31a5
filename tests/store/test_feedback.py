import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from sqlite3 import connect

import pytest
from hypothesis import given
from hypothesis import strategies as st

from burnish.errors import BurnishError
from burnish.feedback import statistics
from burnish.feedback.chunks import split_chunks
from burnish.feedback.erasure import RecordFilter
from burnish.feedback.migrations import MIGRATIONS
from burnish.feedback.notice import first_run_notice
from burnish.feedback.store import FeedbackStore
from burnish.prompt.context import Piece, Window
from tests.store.samples import add, everything_on_disk, python, record, source, stored

WRITER = """
import itertools, sys
from tests.store.samples import add, record, source
for number in itertools.islice(itertools.count(), int(sys.argv[2])):
    add(record(f"{sys.argv[1]}{number}", prefix=source(300, number)))
    print(number, flush=True)
"""


def forget(*paths, before=None):
    with FeedbackStore() as store:
        return store.forget(RecordFilter(tuple(map(Path, paths)), before))


def test_every_field_comes_back():
    full = record(
        prefix="s = '😀\0\x0c\u2028'); DROP TABLE records; --\n",
        kept="a\0b",
        model="m",
        adapter="a",
        confidence=0.25,
        window=Window(0, 2, 1),
        pieces=(Piece("b.py", source(50)), Piece("c.py", "")),
        taken=3,
    )
    assert add(full, full) == 1
    assert stored() == [full]


def test_half_a_surrogate_pair_keeps_its_width():
    add(record(prefix="a\ud83db", kept="\ud83d", path="caf\udce9.py"))
    assert [(r.prefix, r.kept, r.path) for r in stored()] == [("a?b", "?", "caf?.py")]


def test_records_come_oldest_first_and_by_model():
    add(record("c", time=3, model="m"), record("a", time=1), record("b", time=2, model="other"))
    with FeedbackStore() as store:
        assert [r.id for r in store.records()] == ["a", "b", "c"]
        assert [r.id for r in store.records("m")] == ["a", "c"]
        assert [r.id for r in store.records(last=2)] == ["b", "c"]
        add(record("d", time=4, outcome="unseen", kept=None))
        assert [r.id for r in store.records(last=1, unseen=False)] == ["c"]


@given(st.lists(st.sampled_from(["a", "line\n", "\n", "\r", "\x0c", "x = 1\n"]), max_size=300))
def test_chunks_join_to_the_text(parts):
    assert "".join(split_chunks("".join(parts))) == "".join(parts)


@pytest.mark.slow
def test_a_file_being_edited_is_stored_about_once(home):
    text = source(1000)
    add(record("first", prefix=text))
    first = (home / "feedback.db").stat().st_size
    cuts = range(0, len(text), len(text) // 30)
    add(*(record(str(at), prefix=f"{text[:at]}\nnew = ", suffix=text[at:]) for at in cuts))
    assert (home / "feedback.db").stat().st_size - first < len(cuts) * len(text) / 10


def test_files_are_for_their_owner_only(home):
    add(record())
    FeedbackStore().pause()
    first_run_notice()
    assert {file.stat().st_mode & 0o777 for file in home.iterdir() if file.is_file()} == {0o600}


def test_the_notice_is_given_once(home):
    assert str(home) in first_run_notice()
    assert first_run_notice() is None


def test_a_later_migration_keeps_the_records_and_an_older_release_refuses(home, monkeypatch):
    add(record())
    with monkeypatch.context() as patch:
        patch.setitem(MIGRATIONS, "later", ("ALTER TABLE records ADD COLUMN more TEXT",))
        assert stored() == [record()]
    before = (home / "feedback.db").read_bytes()
    with pytest.raises(BurnishError, match="newer release"):
        add(record("two"))
    assert (home / "feedback.db").read_bytes() == before


@pytest.mark.parametrize(
    "damage", [lambda data: b"junk" + data, lambda data: data[:5000].ljust(len(data), b"\xff")]
)
def test_a_damaged_store_is_set_aside(home, damage):
    add(record())
    path = home / "feedback.db"
    damaged = damage(path.read_bytes())
    path.write_bytes(damaged)
    with pytest.raises(BurnishError, match="damaged"):
        stored()
    assert add(record("two")) == 1
    assert [file.read_bytes() for file in home.glob("*.damaged-*")] == [damaged]
    forget()
    assert not list(home.glob("*.damaged-*"))


@pytest.mark.slow
def test_the_cap_drops_unseen_records_and_then_the_oldest(home, monkeypatch):
    monkeypatch.setenv("BURNISH_FEEDBACK_MB", "1")
    add(record("unseen", time=10**6, outcome="unseen", kept=None))
    add(*(record(str(n), time=n, prefix=f"# {source(1500, n)!r}") for n in range(60)))
    ids = [r.id for r in stored()]
    assert 20 < len(ids) < 60
    assert ids == [str(n) for n in range(60 - len(ids), 60)]
    assert (home / "feedback.db").stat().st_size <= 10**6


@pytest.mark.slow
def test_several_windows_write_at_once():
    writers = [python(WRITER, name, 15) for name in "abc"]
    for writer in writers:
        writer.communicate()
    assert [writer.returncode for writer in writers] == [0, 0, 0]
    assert len(stored()) == 45


@pytest.mark.slow
def test_a_kill_loses_no_finished_record():
    with python(WRITER, "", 10**6) as writer:
        finished = [writer.stdout.readline().strip() for _ in range(10)]
        writer.kill()
    records = stored()
    assert {r.id for r in records} >= set(finished)
    assert all(r.prefix == source(300, int(r.id)) for r in records)


@pytest.mark.slow
def test_a_full_disk_is_named_and_harms_nothing(home):
    add(record())
    filling = """
import resource, sys
from burnish.errors import BurnishError
from tests.store.samples import add, record, source
resource.setrlimit(resource.RLIMIT_FSIZE, (int(sys.argv[1]),) * 2)
try:
    add(record("small"), record("large", prefix=source(9000)))
except BurnishError as error:
    print(error)
"""
    said, _ = python(filling, (home / "feedback.db").stat().st_size + 20_000).communicate()
    assert "space" in said
    assert stored() == [record()]


def test_forgetting_a_path_leaves_no_trace_and_spares_shared_chunks(home):
    shared, private = source(200), "needle = 1\n"
    kept = record("kept", path="/project/secretive.py", prefix=shared)
    gone = record("gone", path="/project/secret/a.py", prefix=shared + private, kept="needle")
    pieces = (Piece("secret/a.py", private), Piece("b.py", "b = 2\n"))
    quoting = record("quoting", path="/project/pkg/c.py", pieces=pieces)
    with FeedbackStore() as other_window:
        other_window.add([kept, gone, quoting])
        with closing(connect(home / "feedback.db")) as connection:
            packed = {data for (data,) in connection.execute("SELECT packed FROM chunks")}
        erasure = forget("/project/secret")
        assert (erasure.records, erasure.quoting) == (("gone",), ("quoting",))
        left = everything_on_disk(home)
        assert b"needle" not in left
        assert b"secret/a.py" not in left
        assert sum(data not in left for data in packed) == 2
        assert list(other_window.records()) == [kept, replace(quoting, pieces=pieces[1:])]


@pytest.mark.parametrize("name", ["pkg/a.py", "pkg", "link/a.py", "./pkg/../pkg/"])
def test_forgetting_finds_a_path_however_it_is_spelled(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "link").symlink_to("pkg")
    paths = [str(tmp_path / "pkg/a.py"), "pkg/a.py", "a.py", "pkg2/a.py", "untitled:Untitled-1"]
    add(*(record(path, path=path) for path in paths))
    assert forget(name).records == tuple(paths[:2])


@pytest.mark.parametrize(
    ("folder", "name", "erased"),
    [
        ("other", ".", []),
        ("other", "../shop/src", ["src/a.py", "src/gone.py"]),
        ("other", "../shop", ["src/a.py"]),
        ("other", "../shop/src/gone.py", ["src/gone.py"]),
        ("other", "src", ["src/a.py", "src/gone.py"]),
        ("other", "untitled:1", ["untitled:1"]),
        ("shop", ".", ["src/a.py"]),
        ("shop/src", "a.py", ["src/a.py"]),
    ],
)
def test_a_record_with_a_relative_path_goes_only_with_its_own_project(
    tmp_path, monkeypatch, folder, name, erased
):
    for made in ("other", "shop/src", "shop/.git"):
        (tmp_path / made).mkdir(parents=True)
    (tmp_path / "shop/src/a.py").touch()
    monkeypatch.chdir(tmp_path / folder)
    paths = ["src/a.py", "src/gone.py", "lib/b.py", "untitled:1", "x" * 300, "\0"]
    add(*(record(path, path=path) for path in paths))
    add(record("quoting", path="lib/c.py", pieces=(Piece("src/a.py", "y = 1"),)))
    erasure = forget(name)
    assert erasure.records == tuple(erased)
    assert erasure.quoting == (("quoting",) if "src/a.py" in erased else ())


def test_forgetting_by_age():
    add(record("old", time=1), record("new", time=3))
    assert forget(before=2).records == ("old",)


def test_new_records_are_counted_by_arrival():
    add(record("a", time=50), record("b", time=60))
    with FeedbackStore() as store:
        mark = store.mark()
        forget()
        add(record("mined", time=1), record("unseen", outcome="unseen", kept=None))
        assert store.count_since(mark) == 1


def test_daily_statistics():
    now = time.time()
    add(
        record("old", time=now - 200 * 86_400),
        record("a", time=now),
        record("b", time=now, outcome="partial", suggestion="load(x)", kept="load(x)", taken=4),
        record("c", time=now, outcome="rejected", kept="g()"),
        record("d", time=now, outcome="typed"),
        record("e", time=now, outcome="unseen", kept=None),
        record("f", time=now, outcome="mined"),
        record("g", time=now, adapter="tuned", kept="f(2)"),
    )
    today = time.strftime("%Y-%m-%d", time.localtime(now))
    days = statistics.daily()
    assert days == [statistics.Day(today, None, 4, 2, 6), statistics.Day(today, "tuned", 1, 1, 2)]
