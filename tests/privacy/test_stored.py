"""Masking and erasing what is stored already, also in a database of schema 1."""

import re
import shutil
from contextlib import contextmanager, nullcontext
from dataclasses import replace

import pytest

from burnish.feedback import database, rows
from burnish.feedback.erasure import RecordFilter
from burnish.feedback.store import FeedbackStore
from burnish.prompt.context import Piece
from tests.faults.damage import full_disk, linux_only
from tests.score.project import write
from tests.store.samples import add, burnish, everything_on_disk, record, source, stored

SECRET = "kq7Vw2zPxm41"
LEAK = f'os.environ.setdefault("DB_PASSWORD", "{SECRET}")\n'
TAX = Piece("tax.py", "def levy(amount, rate_of_the_crown): ...")


@contextmanager
def schema_1():
    """Records are stored as they were then, with no mask over `LEAK`."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(database, "MIGRATIONS", dict([next(iter(database.MIGRATIONS.items()))]))
        patch.setattr(rows, "redact", lambda record: record)
        patch.setattr(rows, "_INSERT", re.sub(r", :?edit\b", "", rows._INSERT))
        yield


def test_the_migration_masks_records_and_loses_none(home):
    before = [
        record("prefix", prefix=source(200) + LEAK),
        record("kept", prefix="", suggestion=LEAK, kept=LEAK),
        record("piece", pieces=(Piece("b.py", LEAK),)),
        record("clean"),
    ]
    with schema_1():
        add(*before)
    assert SECRET.encode() in everything_on_disk(home)
    assert repr(stored()) == repr(before).replace(SECRET, "•" * len(SECRET))
    assert SECRET.encode() not in everything_on_disk(home)


def test_a_line_that_is_mined_again_after_the_migration_is_not_stored_twice():
    mined = record("", prefix=LEAK, suggestion="", outcome="mined")
    with schema_1():
        add(mined)
    assert (add(mined), len(stored())) == (0, 1)


@pytest.fixture
def shop(tmp_path):
    files = ["pyproject.toml", "src/app.py", "src/billing/tax.py", "src/stock/shelf.py"]
    write(tmp_path, dict.fromkeys(files, ""))
    return tmp_path


@pytest.mark.slow
@pytest.mark.parametrize("is_deleted", [False, True])
@pytest.mark.parametrize("is_old", [False, True])
@pytest.mark.parametrize("name", ["src/billing", "src/billing/tax.py"])
def test_forget_reaches_a_piece_stored_under_a_bare_name(shop, home, name, is_old, is_deleted):
    quoting = record(path=str(shop / "src/app.py"), pieces=(TAX,))
    with schema_1() if is_old else nullcontext():
        sources = () if is_old else ((str(shop / "src/billing/tax.py"),),)
        add(replace(quoting, piece_sources=sources))
    assert "Erased 0 records." in burnish("feedback", "forget", "src/stock", "-y", cwd=shop).stdout
    if is_deleted:
        shutil.rmtree(shop / "src/billing")
    said = burnish("feedback", "forget", name, "-y", cwd=shop).stdout
    assert "the quotations in 1 more" in said
    assert stored() == [replace(quoting, pieces=())]
    assert b"crown" not in everything_on_disk(home)


@pytest.mark.slow
@linux_only
@pytest.mark.parametrize("is_old", [False, True])
def test_forget_all_works_when_no_byte_can_be_written(home, is_old):
    with schema_1() if is_old else nullcontext():
        add(record(kept="crown"))
    with full_disk():
        said = burnish("feedback", "forget", "--all", "--yes").stdout
    assert (said, stored()) == ("Erased 1 record.\n", [])
    assert b"crown" not in everything_on_disk(home)


@pytest.mark.parametrize("is_old", [False, True])
def test_forget_of_one_file_needs_no_room_for_a_journal(shop, home, is_old):
    staying = record("stays", path=str(shop / "src/app.py"))
    with schema_1() if is_old else nullcontext():
        add(staying, record(path=str(shop / "src/billing/tax.py"), kept="crown"))
    # SQLite cannot make its journal, as on a disk with no block or inode left.
    (home / "feedback.db-journal").symlink_to(home / "no" / "room")
    with FeedbackStore() as store:
        assert store.forget(RecordFilter((shop / "src/billing",))).records == ("one",)
    (home / "feedback.db-journal").unlink(missing_ok=True)
    assert b"crown" not in everything_on_disk(home)
    assert stored() == [staying]
