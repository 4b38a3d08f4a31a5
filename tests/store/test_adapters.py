import json
import shutil

import pytest

from burnish.errors import BurnishError
from burnish.registry.adapters import Registry
from tests.store.samples import adapter, burnish, python

BASE = "smollm2-135m"
PROMOTER = """
import pathlib, sys
from burnish.registry.adapters import Registry
for _ in range(int(sys.argv[2])):
    made = Registry().add(pathlib.Path(sys.argv[1]), base="smollm2-135m", kind="personal")
    Registry().activate(made.base, made.id)
    print(made.id, flush=True)
"""


def test_an_adapter_is_kept_whole_private_and_inactive(tmp_path):
    (tmp_path / "adapter_config.json").write_text("{}")
    made = adapter(tmp_path, threshold=0.3, gate={"sentence": "Better."}, trained_on={"a"})
    assert Registry().list() == [made]
    assert made.gguf.read_bytes() == b"weights"
    assert (made.folder / "adapter_config.json").stat().st_mode & 0o777 == 0o600
    assert Registry().active(BASE) is None


def test_rollback_walks_back_through_one_models_history(tmp_path):
    registry = Registry()
    first, second, third, foreign = (adapter(tmp_path, base) for base in [BASE] * 3 + ["other"])
    for made in (first, second, foreign, third, third):
        registry.activate(made.base, made.id)
    registry.activate(BASE, None)
    shutil.rmtree(second.folder)
    assert [registry.rollback(BASE) for _ in range(3)] == [third, first, None]
    with pytest.raises(BurnishError, match="no earlier"):
        registry.rollback(BASE)
    assert registry.active("other") == foreign


def test_only_a_known_adapter_of_that_model_can_be_activated(tmp_path):
    made = adapter(tmp_path)
    with pytest.raises(BurnishError, match=f"fits {BASE}"):
        Registry().activate("other", made.id)
    with pytest.raises(BurnishError, match="no adapter"):
        Registry().activate(BASE, f"../adapters/{made.id}")


@pytest.mark.slow
def test_concurrent_promotions_all_enter_the_history(tmp_path):
    (tmp_path / "adapter.gguf").write_bytes(b"weights")
    promoters = [python(PROMOTER, tmp_path, 8) for _ in range(3)]
    made = [id_ for promoter in promoters for id_ in promoter.communicate()[0].split()]
    assert len(made) == 24
    assert sorted(change.adapter for change in Registry().changes()) == sorted(made)


@pytest.mark.parametrize("write", [1, 2, 3])
def test_a_kill_at_any_write_leaves_the_active_adapter(tmp_path, write):
    first = adapter(tmp_path)
    Registry().activate(BASE, first.id)
    dying = f"""
import itertools, os
writes = itertools.count(1)
os.fsync = lambda _: next(writes) == {write} and os.kill(os.getpid(), 9)
"""
    with python(dying + PROMOTER, tmp_path, 1) as promoter:
        assert promoter.wait() == -9
    assert (Registry().active(BASE), Registry().damaged()) == (first, [])
    assert adapter(tmp_path) in Registry().list()


@pytest.mark.slow
def test_the_commands(tmp_path, monkeypatch):
    monkeypatch.setenv("BURNISH_MODEL", BASE)
    assert "no earlier" in burnish("adapters", "rollback", status=2).stderr
    made = adapter(tmp_path, gate={"sentence": "It saved more."})
    burnish("adapters", "use", made.id)
    listed = json.loads(burnish("adapters", "list", "--json").stdout)
    assert [(entry["id"], entry["active"]) for entry in listed] == [(made.id, True)]
    burnish("adapters", "use", "none")
    assert Registry().active(BASE) is None
    assert made.id in burnish("adapters", "rollback").stdout
    assert "It saved more." in burnish("adapters", "list").stdout
    burnish("adapters", "remove", made.id)
    assert (Registry().list(), Registry().changes()[-1].adapter) == ([], None)


def test_a_changed_gguf_is_noticed(tmp_path):
    made = adapter(tmp_path)
    made.verify()
    made.gguf.write_bytes(b"weighty")
    with pytest.raises(BurnishError, match="damaged"):
        made.verify()


def test_a_damaged_history_is_fixed_by_choosing_again(tmp_path):
    made, registry = adapter(tmp_path), Registry()
    (registry.folder / "active.json").write_text("[{")
    listed = burnish("adapters", "list", status=2)
    assert (made.id in listed.stdout, "use ID" in listed.stderr) == (True, True)
    registry.activate(BASE, made.id)
    assert registry.active(BASE) == made
    assert [file.read_text() for file in registry.folder.glob("active.json.damaged-*")] == ["[{"]


def test_a_damaged_copy_is_set_aside_when_its_adapter_comes_again(tmp_path):
    made = adapter(tmp_path)
    (made.folder / "adapter.json").write_text("{")
    again = adapter(tmp_path, id_=made.id)
    [kept] = Registry().damaged()
    assert (Registry().list(), (kept / "adapter.json").read_text()) == ([again], "{")


def test_tasks_that_a_personal_adapter_inherits_are_not_listed_as_records(tmp_path):
    adapter(tmp_path, trained_on=["9f2c", "is-hidden:11-50"])
    assert " 1 record" in burnish("adapters", "list").stdout
