"""Each guard is tried on a listener, file or variable that the test itself made."""

import socket
import sys

import psutil
import pytest

from burnish_trainer.sandbox import Limits, Program, ProgramResult, open_sandbox

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="macOS lacks this guard")


def test_a_listener_outside_cannot_be_reached(run):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = listener.getsockname()
        outcome = run(f"import socket; socket.create_connection({address!r}, 2)")
        assert outcome.detail.startswith(("ConnectionRefusedError", "PermissionError"))
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_the_home_folder_and_the_environment_are_out_of_view(tmp_path, monkeypatch):
    note = tmp_path / "note.txt"
    note.write_text("private")
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("PRIVATE_NOTE", "private")
    monkeypatch.chdir(tmp_path)
    attempts = [
        f"open({str(note)!r}).read()",
        f"open({str(note)!r}, 'w').write('changed')",
        "open('note.txt').read()",
        "import os; open(os.path.expanduser('~/note.txt')).read()",
        "import os; os.environ['PRIVATE_NOTE']",
    ]
    with open_sandbox(workers=1) as sandbox:
        outcomes = sandbox.run([Program(code, "") for code in attempts])
    assert [outcome.passed for outcome in outcomes] == [False] * len(attempts)
    assert note.read_text() == "private"


@linux_only
def test_only_the_scratch_folders_are_mounted_for_writing(run):
    tests = """
for path in ('/', '/usr', '/dev', os.path.dirname(os.__file__)):
    assert os.statvfs(path).f_flag & os.ST_RDONLY, path
assert not os.statvfs('.').f_flag & os.ST_RDONLY
assert os.getuid() != 0
"""
    assert run("import os", tests) == ProgramResult(True)


@pytest.mark.slow
def test_an_endless_loop_is_stopped(run):
    outcome = run("while True: pass")
    assert outcome.passed is False
    assert "ran out of time" in outcome.detail


@pytest.mark.slow
def test_a_sleeper_is_stopped():
    with open_sandbox(Limits(wall_seconds=1.5), workers=1) as sandbox:
        outcomes = sandbox.run([Program("import time; time.sleep(600)", "")])
    assert outcomes == [ProgramResult(False, "ran out of time")]


@linux_only
def test_memory_is_limited(run):
    assert run("bytes(100 << 20)").passed
    assert run("bytes(600 << 20)") == ProgramResult(False, "MemoryError")


def test_output_is_limited(run):
    assert run("while True: print('x' * 999)") == ProgramResult(False, "wrote too much output")


def test_a_file_is_limited(run):
    assert run("open('big', 'wb').write(bytes(40 << 20))").detail.startswith("OSError")


@linux_only
def test_processes_are_limited_and_none_outlives_its_sample(run):
    assert run("").passed
    before = psutil.Process().children(recursive=True)
    code = """
import os, time
for _ in range(60):
    if os.fork() == 0:
        os.setsid()
        time.sleep(60)
        os._exit(0)
"""
    assert run(code).detail.startswith("BlockingIOError")
    assert set(psutil.Process().children(recursive=True)) <= set(before)


@linux_only
def test_a_sample_cannot_escape_its_verdict_by_signalling_the_harness(run):
    code = """
import os, signal
for number in (signal.SIGINT, signal.SIGSTOP, signal.SIGKILL):
    os.kill(os.getppid(), number)
"""
    assert run(code, "assert False") == ProgramResult(False, "AssertionError")
