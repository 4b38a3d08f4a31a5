"""The inference server, when what it keeps in the home folder goes wrong."""

import json
import os
import shutil

import psutil
import pytest

from burnish.errors import BurnishError
from burnish.health.examine import CHECKS
from burnish.registry.adapters import Registry
from burnish.registry.server_file import running_server
from burnish.system.atomic import write_atomically
from tests.faults.damage import full_disk, linux_only, overwrite, wait_for_the_end_of
from tests.server.test_process import first_odds
from tests.serving import until

pytestmark = pytest.mark.model


@pytest.mark.parametrize(
    "text",
    ["", "[]", '{"pid": 1', *(f'{{"pid": {p}, "url": "", "token": ""}}' for p in (-1, "1e999"))],
)
def test_a_damaged_address_is_no_server(home, text):
    (home / "server.json").write_text(text)
    assert running_server() is None


def test_stale_files_stop_no_server_and_one_that_lost_its_address_ends(
    start_server, tiny_qwen, home
):
    (home / "server.json").write_text(json.dumps({"pid": os.getpid(), "url": "", "token": ""}))
    for name in ("server.lock", "token"):
        (home / name).write_bytes(b"\xff\xfe")
    server = start_server(tiny_qwen)
    children = psutil.Process(server.process.pid).children()
    (home / "server.json").write_text("{")
    assert server.process.wait(30) == 0
    assert server.log.count("server.json was deleted or overwritten") == 1
    wait_for_the_end_of(children)


@linux_only
def test_a_resting_server_outlasts_a_damaged_model_a_full_disk_and_a_damaged_adapter(
    start_server, tiny_qwen, tmp_path, home, add_adapter, monkeypatch
):
    folder = shutil.copytree(tiny_qwen, tmp_path / "resting")
    server = start_server(folder, "--unload-after", 1)
    bare = first_odds(server)
    until(lambda: "Unloaded" in server.status()["detail"])
    [gguf] = home.glob("models/resting-*.gguf")
    overwrite(gguf, -2000, bytes(2000))
    assert first_odds(server) == bare
    assert server.log.count("was damaged") == 1

    adapter = Registry().add(add_adapter().folder, base=str(folder), kind="personal")
    until(lambda: "Unloaded" in server.status()["detail"])
    with full_disk(server.process.pid):
        assert first_odds(server) == bare
        Registry().activate(str(folder), adapter.id)
        until(lambda: server.status()["adapter"] == adapter.id)

    until(lambda: "Unloaded" in server.status()["detail"])
    # These bytes are numbers like any other, so only the adapter's digest can tell.
    overwrite(adapter.gguf, -2000, bytes(2000))
    assert (first_odds(server), server.status()["adapter"]) == (bare, None)
    assert server.log.count(f"of adapter {adapter.id} is missing or damaged") == 1
    monkeypatch.setenv("BURNISH_MODEL", str(folder))
    with pytest.raises(BurnishError, match="adapters rollback"):
        CHECKS["adapters"]()

    (adapter.folder / "adapter.json").write_text("{")
    history = home / "adapters" / "active.json"
    write_atomically(history, history.read_text())
    until(lambda: f"Still serving the base model: adapter {adapter.id} is missing" in server.log)


@linux_only
def test_a_file_that_finds_no_room_is_named_and_stays_as_it_was(tmp_path):
    write_atomically(tmp_path / "state.json", "old")
    with pytest.raises(OSError, match=r"state\.json'"), full_disk():
        write_atomically(tmp_path / "state.json", "new")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_a_file_that_is_being_read_on_windows_is_replaced_afterwards(tmp_path, monkeypatch):
    refusals, replace = [PermissionError()] * 2, type(tmp_path).replace

    def refuse_at_first(self, target):
        if refusals:
            raise refusals.pop()
        return replace(self, target)

    monkeypatch.setattr(type(tmp_path), "replace", refuse_at_first)
    write_atomically(tmp_path / "state.json", "new")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["new"]
