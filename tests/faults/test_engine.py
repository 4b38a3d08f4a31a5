"""llama.cpp dies by a real signal, as it does where it was compiled wrongly."""

import json
import os
import shutil
import signal
import subprocess

import numpy as np
import pytest

from burnish.system.gpu import Card, parse_cards, why_no_gpu
from burnish_server.inference import process
from burnish_server.inference.crashes import Crash, EngineError
from burnish_server.inference.device import describe_device
from burnish_server.inference.engine import Engine
from burnish_server.inference.options import Build
from tests.faults.damage import wait_for_the_end_of
from tests.serving import BURNISH, engine_of

pytestmark = pytest.mark.model

# Python runs this at its start. `fails` may read `options`, those that the model was loaded with.
FAULTY_ENGINE = """
import os, signal, sys
if "burnish_server.inference.child" in sys.orig_argv:
    import llama_cpp
    load, decode = llama_cpp.llama_model_load_from_file, llama_cpp.llama_decode
    def faulty_load(path, given):
        global options
        options = given
        return load(path, given)
    def faulty_decode(context, batch):
        if {fails}:
            with open({log!r}, "a") as log:
                log.write("crash ")
            signal.raise_signal(signal.{name})
        return decode(context, batch)
    llama_cpp.llama_model_load_from_file, llama_cpp.llama_decode = faulty_load, faulty_decode
    llama_cpp.llama_print_system_info = lambda: {info!r}
"""


@pytest.fixture
def model(tmp_path, tiny_qwen_gguf, monkeypatch):
    """A copy under its own name, as what cured a crash is remembered for the model."""
    copy = shutil.copy(tiny_qwen_gguf, tmp_path / f"{tmp_path.name}.gguf")
    monkeypatch.setenv("BURNISH_MODEL", str(copy))
    return copy


@pytest.fixture
def break_engine(tmp_path, monkeypatch):
    """Gives a function that counts the crashes."""

    def install(fails, name="SIGILL", info=b"CPU : AVX2 = 1 |"):
        log = tmp_path / "crashes"
        log.touch()
        script = FAULTY_ENGINE.format(fails=fails, name=name, log=str(log), info=info)
        (tmp_path / "sitecustomize.py").write_text(script)
        monkeypatch.setenv("PYTHONPATH", str(tmp_path))
        return lambda: len(log.read_text().split())

    return install


def burnish(*arguments):
    return subprocess.run([*BURNISH, *arguments], capture_output=True, text=True, timeout=120)


def test_a_build_with_amx_never_reaches_those_kernels(model, break_engine):
    crashes = break_engine("options.use_extra_bufts", info=b"CPU : AVX512 = 1 | AMX_INT8 = 1 |")
    with Engine(model) as engine:
        assert np.isfinite(engine.predict([1, 2, 3])).all()
    assert crashes() == 0


def test_a_setting_that_cures_a_crash_is_taken_and_remembered(model, break_engine):
    crashes = break_engine("options.use_extra_bufts")
    first = burnish("complete", f"{__file__}:3:8")
    assert first.returncode == 0, first.stderr
    assert "Running without repacked weights from now on" in first.stderr
    assert "SIGILL" in first.stderr
    before = crashes()
    with Engine(model) as engine:
        assert engine.model.features.flash_attention
    assert crashes() == before > 0


@pytest.mark.parametrize(
    ("command", "name", "step"),
    [
        (["complete", f"{__file__}:3:8"], "SIGILL", "--force-reinstall"),
        (["serve", "--port", "0"], "SIGSEGV", "burnish models pull"),
        (["eval", "base", "--limit", "1"], "SIGKILL", "Free some memory"),
    ],
)
def test_a_crash_with_no_cure_is_a_message_and_status_2(model, break_engine, command, name, step):
    break_engine("True", name)
    done = burnish(*command)
    assert done.returncode == 2, done.stderr
    assert f"llama.cpp, crashed with {name}" in done.stderr
    assert step in done.stderr
    assert "Traceback" not in done.stderr


def test_doctor_writes_tokens_before_it_says_that_the_engine_works(model, break_engine):
    def engine_part():
        done = burnish("doctor", "--json")
        parts = {part["name"]: part for part in json.loads(done.stdout)["parts"]}
        return done.returncode, parts["engine"]

    status, part = engine_part()
    assert (status, part["state"]) == (0, "ok")
    assert "wrote 4 tokens, on the" in part["detail"]
    break_engine("True")
    status, part = engine_part()
    assert (status, part["state"]) == (1, "failed")
    assert "SIGILL" in part["detail"]
    assert "install it again" in part["fix"]


@pytest.mark.parametrize("number", [signal.SIGSEGV, signal.SIGSTOP])
def test_an_engine_that_dies_or_hangs_comes_back_with_its_adapter(
    tiny_qwen_gguf, add_adapter, number, monkeypatch
):
    with Engine(tiny_qwen_gguf) as engine:
        engine.use_adapter(add_adapter().gguf)
        before, child = engine.predict([1, 2, 3]), engine_of(os.getpid())
        engine.forget_predictions()
        monkeypatch.setattr(process, "STALL_SECONDS", 0.3)
        child.send_signal(number)
        assert np.allclose(engine.predict([1, 2, 3]), before, atol=1e-3)
        assert engine.model.features.repacking
    wait_for_the_end_of([child])


def test_a_server_whose_engine_can_no_longer_run_says_why_and_ends(
    model, break_engine, start_server, tmp_path
):
    break_engine(f"os.path.exists({str(tmp_path / 'broken')!r})", "SIGABRT")
    server = start_server(model)
    (tmp_path / "broken").touch()
    answer = server.http.post("/v1/completions", json={"prompt": "x = "})
    assert "SIGABRT" in answer.json()["error"]["message"]
    assert server.process.wait(30) == 2
    assert "burnish: the engine, llama.cpp, crashed with SIGABRT" in server.log


def test_the_engine_ends_with_a_server_that_was_killed(tiny_qwen_gguf, start_server):
    server = start_server(tiny_qwen_gguf)
    child = engine_of(server.process.pid)
    assert server.status()["device"].startswith("on the ")
    server.process.kill()
    wait_for_the_end_of([child])


def test_a_crash_on_windows_is_named():
    message = str(EngineError(Crash(0xC000001D, "")))
    assert "0xC000001D (an instruction that this CPU refuses)" in message


@pytest.mark.parametrize(
    ("build", "setting", "system", "cards", "said"),
    [
        (("CUDA", True), "", "win32", ["RTX 4070"], "on the GPU (CUDA, RTX 4070)"),
        (("MTL", True), "", "darwin", [], "on the CPU: Burnish uses Metal only on Apple silicon"),
        (("CUDA", True), "off", "linux", ["RTX 4070"], "on the CPU: the GPU is turned off"),
        (("", False), "", "win32", ["RTX 4070"], "no CUDA for the RTX 4070; Install or Repair"),
        (("CUDA", False), "", "linux", [], "CUDA finds no GPU; update the driver"),
    ],
)
def test_a_gpu_is_used_or_the_user_is_told_why_not(build, setting, system, cards, said):
    refusal = why_no_gpu(setting, system, "x86_64")
    assert said in describe_device(Build(*build, amx=False), refusal, cards)


def test_the_cards_are_read_from_the_drivers_listing():
    listing = "NVIDIA GeForce GTX 1650, 4096\r\nNVIDIA GB10, [N/A]\r\nNVIDIA RTX A6000, 49140\r\n"
    assert parse_cards(listing) == [
        Card("NVIDIA RTX A6000", 49140 * 2**20),
        Card("NVIDIA GeForce GTX 1650", 4096 * 2**20),
        Card("NVIDIA GB10", 0),
    ]
