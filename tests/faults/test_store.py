"""A damaged feedback database or small file of state, and a database from a newer release."""

import random
import sqlite3
from contextlib import closing, suppress

import pytest

from burnish.errors import BurnishError
from burnish.feedback.database import DamagedStoreError
from burnish.feedback.store import FeedbackStore, RecordFilter
from burnish.health.examine import CHECKS
from burnish.registry.model_choice import choose_model, current_model
from burnish.schedule.status import schedule_status
from tests.faults.damage import overwrite
from tests.store.samples import add, record, source, stored

PAGE, SECTOR = 4096, 512
RECORDS = [record(f"r{n}", time=n, prefix=source(12, n), kept=f"kept_{n}") for n in range(120)]


@pytest.fixture
def database(home):
    for start in range(0, len(RECORDS), 10):
        add(*RECORDS[start : start + 10])
    return home / "feedback.db"


def after_the_damage_is_met():
    with pytest.raises(DamagedStoreError) as fault:
        stored()
    left = stored()
    assert f"could still be read: {len(left)}." in str(fault.value)
    return left


def test_a_lost_page_costs_only_its_own_records(database, home):
    start = database.read_bytes().index(b"kept_60") // PAGE * PAGE
    page = database.read_bytes()[start : start + PAGE]
    overwrite(database, start, bytes(PAGE))
    damaged = database.read_bytes()
    left = after_the_damage_is_met()
    assert all(it.kept.encode() in page for it in RECORDS if it not in left)
    assert RECORDS[60] not in left
    assert [file.read_bytes() for file in home.glob("*.damaged-*")] == [damaged]
    assert CHECKS["store"]().state == "warning"


def test_a_file_that_lost_its_end_keeps_its_start(database):
    database.write_bytes(database.read_bytes()[: -3 * PAGE])
    left = after_the_damage_is_met()
    assert left[:60] == RECORDS[:60]


def test_damaged_text_costs_one_record(database):
    overwrite(database, database.read_bytes().rindex(b"kept_119"), b"\xff")
    assert after_the_damage_is_met() == RECORDS[:-1]


@pytest.mark.slow
def test_whichever_sector_is_lost_the_store_works_again(database):
    sound, chance = database.read_bytes(), random.Random(0)
    for start in chance.sample(range(0, len(sound), SECTOR), 15):
        database.write_bytes(sound)
        overwrite(database, start, chance.choice([bytes, chance.randbytes])(SECTOR))
        with suppress(DamagedStoreError):
            stored()
            add(record("new"))
        add(record("new"))
        assert record("new") in stored()


def test_a_store_from_a_newer_release_is_refused_by_every_use_and_left_alone(database, home):
    with closing(sqlite3.connect(database)) as connection, connection:
        connection.execute("INSERT INTO migrations VALUES ('later')")
    before = database.read_bytes()
    with FeedbackStore() as store:
        for use in (store.totals, store.database.verify, lambda: store.forget(RecordFilter())):
            with pytest.raises(BurnishError, match=r"newer release.*Upgrade"):
                use()
    assert (database.read_bytes(), list(home.glob("*.damaged-*"))) == (before, [])


def test_a_window_that_stayed_open_during_an_upgrade_writes_no_more(home):
    with FeedbackStore() as store:
        store.add(RECORDS[:1])
        with closing(sqlite3.connect(store.path)) as newer, newer:
            newer.execute("INSERT INTO migrations VALUES ('later')")
            newer.execute("UPDATE records SET texts = 'packed in another way'")
        before = store.path.read_bytes()
        for use in (lambda: store.save(RECORDS[:2]), lambda: list(store.records())):
            with pytest.raises(BurnishError, match="newer release"):
                use()
    assert (store.path.read_bytes(), list(home.glob("*.damaged-*"))) == (before, [])


@pytest.mark.parametrize("text", ['{"chosen": "team/own', "[1]", '{"chosen": 1}'])
def test_a_damaged_choice_of_model_is_set_aside_by_the_next(home, text):
    (home / "model.json").write_text(text)
    assert current_model() is None
    choose_model("smollm2-135m")
    assert current_model() == "smollm2-135m"
    assert [file.read_text() for file in home.glob("model.json.damaged-*")] == [text]


def test_a_value_of_the_wrong_type_counts_as_damage(home):
    (home / "schedule.json").write_text('{"scheduler": "cron", "python": 1, "environment": {}}')
    (home / "last-run.json").write_text('{"time": 1, "outcome": "", "summary": "", "mark": []}')
    status = schedule_status()
    assert (status.scheduler, status.last) == (None, None)
