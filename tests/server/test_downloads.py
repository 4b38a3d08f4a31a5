"""Downloads and the default model, against a small hub on loopback."""

import hashlib
import json
import os
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from burnish.registry.model_catalogue import (
    FALLBACK,
    LARGE,
    MEDIUM,
    SMALL,
    model_for,
    too_large_to_train,
)
from burnish.system.gpu import shared_gpu_memory
from tests.serving import BURNISH, serving, until

pytestmark = pytest.mark.model

QWEN = f"/{SMALL.gguf_repo}/resolve/main/{SMALL.gguf_file}"


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        path = self.path.partition("?")[0]
        repo = path.removeprefix("/api/models")
        names = [p.rpartition("/")[2] for p in self.server.files if p.startswith(f"{repo}/resolve")]
        listing = {"id": repo[1:], "siblings": [{"rfilename": name} for name in names]}
        content = json.dumps(listing).encode() if names else self.server.files.get(path)
        start = int(self.headers.get("Range", "bytes=0-")[6:-1])
        self.send_response(403 if content is None else 206 if start else 200)
        content = content or b""
        self.send_header("Content-Length", str(len(content) - start))
        self.send_header("ETag", hashlib.sha256(content).hexdigest())
        self.send_header("X-Repo-Commit", "a" * 40)
        self.end_headers()
        return start, content

    def do_GET(self):
        start, content = self.do_HEAD()
        self.server.starts.append(start)
        self.wfile.write(self.server.mangle(content[start:]))

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(monkeypatch, tmp_path, tiny_qwen):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        stand_in = f"/{FALLBACK.weights}/resolve/main"
        server.files = {f"{stand_in}/{f.name}": f.read_bytes() for f in tiny_qwen.iterdir()}
        server.starts, server.mangle = [], lambda content: content
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("HF_HOME", os.fspath(tmp_path / "hub"))
        monkeypatch.delenv("HF_HUB_CACHE", raising=False)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def pull(*name):
    return subprocess.run([*BURNISH, "models", "pull", *name], capture_output=True, text=True)


def test_auto_takes_qwen_says_its_size_and_then_needs_no_hub(hub):
    hub.files[QWEN] = bytes(3_000_000)
    done = pull()
    assert done.stdout.startswith(f"{SMALL.name} is ready")
    assert "(3 MB)" in done.stderr
    assert "3.0/3.0 MB" in done.stderr
    hub.files.clear()
    assert pull().stdout == done.stdout


def test_auto_falls_back_says_why_and_offers_the_change_another_day(hub, home, start_server):
    done = pull()
    assert done.stdout.startswith(f"{FALLBACK.name} is ready")
    assert f"because {SMALL.name} could not be downloaded: the hub answered 403" in done.stderr
    hub.files[QWEN] = b"weights"
    choice = json.loads((home / "model.json").read_text())
    (home / "model.json").write_text(json.dumps(choice | {"tried": "2020-01-01"}))
    server = start_server(None)
    until(lambda: f"burnish models use {SMALL.name}" in server.log)
    assert server.status()["model"] == FALLBACK.name


def test_a_qwen_model_with_no_adapter_is_offered_a_quality_run_once(hub, tiny_qwen_gguf, home):
    hub.files[QWEN] = tiny_qwen_gguf.read_bytes()
    logs = []
    for _ in range(2):
        with serving(home, None) as server:
            until(lambda: f"Serving {SMALL.name}" in server.log)
            server.status()
            logs.append(server.log)
    assert ["--recipe quality" in log for log in logs] == [True, False]


def test_a_quality_run_is_offered_after_a_change_of_model(hub, tiny_qwen_gguf, start_server):
    hub.files[QWEN] = tiny_qwen_gguf.read_bytes()
    server = start_server(tiny_qwen_gguf)
    assert "--recipe quality" not in server.log
    server.post("/burnish/model", name=SMALL.name)
    until(lambda: f"{SMALL.name} has no adapter yet" in server.log)


def test_a_named_model_never_falls_back(hub):
    done = pull(SMALL.name)
    assert (done.returncode, done.stdout) == (2, "")
    assert f"cannot download {SMALL.gguf_repo}: the hub answered 403" in done.stderr


def test_a_broken_off_download_resumes_and_a_damaged_one_is_not_kept(hub):
    hub.files[QWEN] = content = os.urandom(2_000_000)
    hub.mangle = lambda sent: sent[::-1]
    assert "arrived damaged" in pull(SMALL.name).stderr
    hub.starts.clear()
    hub.mangle = lambda sent: sent[:400_000]
    path = pull().stdout.removeprefix(f"{SMALL.name} is ready: ").strip()
    assert hub.starts == list(range(0, 2_000_000, 400_000))
    with open(path, "rb") as file:  # noqa: PTH123
        assert file.read() == content


def test_a_download_that_keeps_breaking_does_not_change_the_model(hub):
    hub.files[QWEN] = os.urandom(2_000_000)
    hub.mangle = lambda sent: sent[:500_000] if len(sent) == 2_000_000 else b""
    done = pull()
    assert (done.returncode, FALLBACK.name in done.stderr) == (2, False)
    hub.mangle = lambda sent: sent
    assert pull().stdout.startswith(f"{SMALL.name} is ready")
    assert hub.starts[-1] == 500_000


def test_a_projector_is_not_taken_for_the_model(hub):
    names = ("mmproj-coder-Q8_0.gguf", "coder.imatrix.gguf", "the-coder-Q4_K_M.gguf")
    hub.files |= {f"/team/coder/resolve/main/{name}": b"x" for name in names}
    assert pull("team/coder").stdout.strip().endswith(names[-1])


def test_a_hub_id_may_name_gguf_files(hub):
    hub.files |= {f"/team/coder/resolve/main/coder-{q}.gguf": b"x" for q in ("q4_0", "q8_0")}
    assert pull("team/coder").stdout.strip().endswith("coder-q8_0.gguf")


def test_a_larger_gpu_gets_a_larger_model():
    mebibytes = (0, 2048, 4096, 8188, 12282, 81559)
    assert [model_for(size * 2**20) for size in mebibytes] == [SMALL] * 2 + [MEDIUM] * 2 + [
        LARGE
    ] * 2
    macs = [model_for(shared_gpu_memory(size * 2**30)) for size in (8, 16, 128)]
    assert macs == [SMALL, MEDIUM, MEDIUM]


def test_a_model_that_is_served_but_cannot_be_trained_is_named():
    assert f"models use {MEDIUM.name}" in too_large_to_train(LARGE, 12282 * 2**20)
    assert f"models use {SMALL.name}" in too_large_to_train(MEDIUM, 4096 * 2**20)
    assert too_large_to_train(LARGE, 81559 * 2**20) is too_large_to_train(SMALL, 0) is None


def test_a_model_chosen_during_the_first_download_is_served(hub, home, tiny_qwen_gguf):
    hub.files[QWEN], chosen = tiny_qwen_gguf.read_bytes(), threading.Event()
    hub.mangle = lambda content: chosen.wait(120) and content
    with serving(home, None, ready=False) as server:
        until(lambda: hub.starts)
        subprocess.run([*BURNISH, "models", "use", tiny_qwen_gguf], check=True)
        chosen.set()
        until(lambda: server.status()["model"] == str(tiny_qwen_gguf))


def test_a_broken_off_download_gives_the_terminal_its_cursor_back(hub, monkeypatch):
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    hub.files[QWEN], hub.mangle = (
        bytes(3_000_000),
        lambda content: content[:2_000_000] * (len(content) > 2_000_000),
    )
    shown = pull(SMALL.name).stderr
    assert shown.count("\x1b[?25l") == shown.count("\x1b[?25h") == 1


def test_a_server_can_be_stopped_during_a_download(hub, home):
    hub.files[QWEN], stopped = bytes(1000), threading.Event()
    hub.mangle = lambda content: b"" if stopped.wait(120) else content
    with serving(home, SMALL.name, ready=False) as server:
        until(lambda: hub.starts)
        subprocess.run([*BURNISH, "serve", "--stop"], check=True)
        stopped.set()
        assert (server.process.wait(10), "Traceback" in server.log) == (0, False)
