import json
import os
import re
import shutil
import stat
import subprocess

import psutil
import pytest
from starlette.datastructures import Headers

from burnish.registry.adapters import Registry
from burnish_server.service.access import Access
from burnish_server.service.refusal import Refusal
from tests.serving import BURNISH, until

pytestmark = pytest.mark.model


def burnish(*arguments):
    return subprocess.run([*BURNISH, *map(str, arguments)], capture_output=True, text=True)


def first_odds(server, **fields):
    made = server.post(
        "/v1/completions", prompt="x =", max_tokens=1, temperature=0, logprobs=1, **fields
    )
    return made["choices"][0]["logprobs"]["top_logprobs"]


def test_the_address_is_private_and_goes_with_the_server(start_server, tiny_qwen, home):
    server = start_server(tiny_qwen)
    children = psutil.Process(server.process.pid).children(recursive=True)
    assert stat.S_IMODE((home / "server.json").stat().st_mode) == 0o600
    assert server.url.startswith("http://127.0.0.1:")
    assert burnish("serve", "--stop").returncode == server.process.wait(10) == 0
    assert not (home / "server.json").exists()
    assert not any(child.is_running() and child.status() != "zombie" for child in children)


def test_two_that_start_at_once_make_one(tiny_qwen, home):
    (home / "server.json").write_text(json.dumps({"pid": os.getpid(), "url": "", "token": ""}))
    assert "No server" in burnish("serve", "--stop").stderr
    command = [*BURNISH, "serve", "--port", "0", "--model", tiny_qwen]
    both = [subprocess.Popen(command) for _ in range(2)]
    [loser] = until(lambda: [process for process in both if process.poll() is not None])
    [winner] = [process for process in both if process is not loser]
    until(lambda: json.loads((home / "server.json").read_text())["pid"] == winner.pid)
    winner.terminate()
    assert loser.returncode == winner.wait(10) == 0


def test_adapters_are_swapped_live_and_a_bad_one_is_refused(start_server, tiny_qwen, add_adapter):
    server, base = start_server(tiny_qwen), str(tiny_qwen)
    bare, good = first_odds(server), add_adapter()
    Registry().activate(base, good.id)
    until(lambda: server.status()["adapter"] == good.id)
    tuned = first_odds(server)
    assert tuned != bare

    foreign, damaged = add_adapter(width=96), add_adapter()
    damaged.gguf.write_bytes(damaged.gguf.read_bytes()[:-500])
    for bad in (foreign, damaged):
        Registry().activate(base, bad.id)
        refusal = re.compile(f"Still serving {good.id}: .*{re.escape(str(bad.gguf))}")
        until(lambda refusal=refusal: refusal.search(server.log))
        assert (first_odds(server), server.status()["adapter"]) == (tuned, good.id)

    Registry().activate(base, None)
    until(lambda: server.status()["adapter"] is None)
    assert first_odds(server) == bare


def test_each_project_gets_its_adapter_and_reading_ahead_swaps_none(
    start_server, tiny_qwen, add_adapter, tmp_path
):
    files = {name: tmp_path / name / "a.py" for name in ("won", "other", "damaged")}
    for file in files.values():
        file.parent.mkdir()
        file.write_text("x = ")
    general, own, damaged = add_adapter(), add_adapter(threshold=1.0), add_adapter()
    damaged.gguf.write_bytes(b"")
    won = str(files["won"].parent)
    Registry().activate(own.base, general.id)
    Registry().activate(own.base, own.id, [won])
    Registry().activate(own.base, damaged.id, [str(files["damaged"].parent)])
    server = start_server(tiny_qwen)
    assert (server.status()["adapter"], server.status()["projects"][won]) == (general.id, own.id)
    odds = first_odds(server)

    def ask(name, route="suggest"):
        place = {"path": str(files[name]), "prefix": "import os\n\nx = ", "threshold": 0}
        return server.post(f"/burnish/{route}", **place)

    first = ask("won")
    assert (first["adapter"], first["suggestions"]) == (own.id, []), "its threshold holds"
    for _ in range(3):
        ask("other", "prepare")
        assert ask("won")["tokens_read"] == 0 < first["tokens_read"]
    assert ask("damaged")["adapter"] == general.id
    assert f"Still serving {general.id}" in server.log
    assert ask("won")["adapter"] == own.id
    assert first_odds(server) == odds
    assert (ask("other")["adapter"], ask("other")["tokens_read"]) == (general.id, 0)
    command = [*BURNISH, "complete", "--json", "a.py:1:5"]
    env = os.environ | {"BURNISH_MODEL": own.base}
    assert json.loads(subprocess.check_output(command, cwd=won, env=env))["adapter"] == own.id


def test_streams_that_are_left_end_quietly(start_server, tiny_qwen):
    server = start_server(tiny_qwen)
    body = {"prompt": "a", "max_tokens": 200, "temperature": 0, "n": 16, "stream": True}
    for _ in range(10):
        with server.http.stream("POST", "/v1/completions", json=body):
            pass
    assert first_odds(server)
    assert server.log.splitlines()[-1].startswith("Serving")


def test_another_suffix_is_another_question(start_server, tiny_qwen):
    server = start_server(tiny_qwen)
    assert first_odds(server, suffix="\na = 1\n") != first_odds(server, suffix="\nb = 2\n")


def test_the_model_is_changed_live_and_a_broken_one_is_refused(
    start_server, tiny_qwen_gguf, tmp_path
):
    other, broken = shutil.copy(tiny_qwen_gguf, tmp_path / "other.gguf"), tmp_path / "broken.gguf"
    broken.write_bytes(tiny_qwen_gguf.read_bytes()[:-5000])
    assert burnish("models", "use", tiny_qwen_gguf).returncode == 0
    server = start_server(None)
    refused = burnish("models", "use", broken)
    assert refused.returncode == 2
    assert str(broken) in refused.stderr
    response = server.http.post("/burnish/model", json={"name": str(broken)})
    assert (response.status_code, str(broken) in response.text) == (400, True)
    assert server.status()["model"] == str(tiny_qwen_gguf)
    assert first_odds(server)
    burnish("models", "use", other)
    until(lambda: server.status()["model"] == str(other))
    assert json.loads(burnish("models", "list", "--json").stdout)[-1]["active"]


@pytest.mark.parametrize(
    ("name", "message"),
    [("smollm2-135", "Did you mean 'smollm2-135m'?"), (__file__, "cannot load")],
)
def test_a_server_with_no_good_model_says_why_and_ends(home, name, message):
    done = burnish("serve", "--port", 0, "--model", name)
    assert (done.returncode, message in done.stderr) == (2, True)
    assert "Traceback" not in done.stderr
    assert not (home / "server.json").exists()


def test_an_idle_model_is_unloaded_and_comes_back_with_its_adapter(
    start_server, tiny_qwen, add_adapter
):
    Registry().activate(str(tiny_qwen), add_adapter().id)
    server = start_server(tiny_qwen, "--unload-after", 1)
    before, process = first_odds(server), psutil.Process(server.process.pid)
    until(lambda: not any(mapped.path.endswith(".gguf") for mapped in process.memory_maps()))
    assert server.http.get("/health").status_code == 200
    assert first_odds(server) == before


def test_it_is_not_healthy_before_it_has_its_adapter(start_server, tiny_qwen, add_adapter):
    adapter = add_adapter()
    Registry().activate(adapter.base, adapter.id)
    checksum = adapter.gguf.with_suffix(".sha256")
    digest = checksum.read_bytes()
    checksum.unlink()
    os.mkfifo(checksum)
    server = start_server(tiny_qwen, ready=False)
    with checksum.open("wb") as slow_disk:
        assert server.http.get("/health").status_code == 503
        slow_disk.write(digest)
    server.wait_until_ready()
    assert server.status()["adapter"] == adapter.id


def test_it_exits_after_its_last_client(start_server, tiny_qwen):
    server = start_server(tiny_qwen, "--linger", 0.5, ready=False)
    until(lambda: "Serving" in server.log)
    with server.http.stream("GET", "/burnish/events"):
        server.status()
        with pytest.raises(subprocess.TimeoutExpired):
            server.process.wait(1.5)
    assert server.process.wait(30) == 0


@pytest.mark.parametrize(
    ("host", "known"), [("192.0.2.7:8712", True), ("GPU.example", True), ("other.example", False)]
)
def test_a_shared_server_knows_addresses_and_its_given_names(host, known):
    access = Access("secret", local=False, names=("gpu.example",))
    try:
        access.check("/infill", Headers({"host": host, "authorization": "Bearer secret"}))
    except Refusal:
        assert not known
    else:
        assert known
