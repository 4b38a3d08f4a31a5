import json
import shutil

import pytest

from burnish import extras
from burnish.health.examine import CHECKS, examine
from burnish.registry.adapters import Registry
from tests.store.samples import adapter, burnish, python


@pytest.mark.slow
def test_a_fresh_home_is_healthy_without_torch_or_llama(monkeypatch):
    monkeypatch.setenv("BURNISH_MODEL", "smollm2-135m")
    script = """
import sys
from burnish.health.examine import examine
print([name for name, part in examine().items() if part.state == "failed"])
print([name for name in ("torch", "llama_cpp") if name in sys.modules])
"""
    assert python(script).communicate()[0].split() == ["[]", "[]"]


@pytest.mark.slow
def test_every_fault_is_reported_with_its_fix(home, tmp_path, monkeypatch):
    model = str(tmp_path / "gone.gguf")
    monkeypatch.setenv("BURNISH_MODEL", model)
    monkeypatch.setenv("PATH", "")
    made = adapter(tmp_path, base=model)
    Registry().activate(model, made.id)
    shutil.rmtree(made.folder)
    (tmp_path / "burnish.toml").write_text("exclude = [")
    (home / "feedback.db").write_bytes(b"junk" * 999)
    (home / "schedule.json").write_text('{"scheduler": "cron", "python": "/", "environment": {}}')
    report = json.loads(burnish("doctor", "--json", status=1, cwd=tmp_path).stdout)
    failed = {part["name"]: part["fix"] for part in report["parts"] if part["state"] == "failed"}
    assert failed.keys() == {"settings", "model", "store", "adapters", "schedule"}
    assert all(failed.values())
    assert "To fix: `burnish adapters rollback`" in burnish("doctor", status=1).stdout


def test_a_missing_extra_gives_the_line_that_installs_it(monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda name: None if name == "trl" else name)
    assert CHECKS["serve extra"]().state == "ok"
    assert CHECKS["train extra"]().fix == extras.install_line("train")


def test_a_check_that_breaks_does_not_stop_the_rest(monkeypatch):
    monkeypatch.setitem(CHECKS, "analyzers", lambda: __import__("no_such_analyzer"))
    parts = examine()
    assert (parts["analyzers"].state, parts["store"].state) == ("failed", "ok")


@pytest.mark.model
def test_a_running_server_is_asked(start_server, tiny_qwen):
    start_server(str(tiny_qwen))
    assert CHECKS["server"]().detail.startswith("ready at http://127.0.0.1")
