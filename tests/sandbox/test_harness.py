import sys

import psutil
import pytest

from burnish_trainer.sandbox import Limits, Program, SandboxUnavailable, open_sandbox
from burnish_trainer.sandbox.confinement import confine

FINE = Program("x = 1", "assert x == 1")


def descendants():
    return set(psutil.Process().children(recursive=True))


def test_a_dead_harness_is_not_judged_and_is_replaced():
    before = descendants()
    with open_sandbox(workers=1) as sandbox:
        [interpreter] = [process for process in descendants() - before if not process.children()]
        interpreter.kill()
        [outcome] = sandbox.run([FINE])
        assert outcome.passed is None
        assert "the sandbox stopped" in outcome.detail
        assert sandbox.run([FINE])[0].passed
    assert descendants() <= before


def test_without_the_program_there_is_no_sandbox(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(SandboxUnavailable, match=r"(bwrap|sandbox-exec) is missing"):
        open_sandbox()


@pytest.mark.skipif(sys.platform != "linux", reason="stands in for bubblewrap")
def test_a_refusal_by_the_system_is_passed_on(tmp_path, monkeypatch):
    refusing = tmp_path / "bwrap"
    refusing.write_text("#!/bin/sh\necho 'bwrap: no namespaces here' >&2\nexit 1\n")
    refusing.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(SandboxUnavailable, match="no namespaces here"):
        open_sandbox()


def test_other_systems_have_no_sandbox(tmp_path):
    with pytest.raises(SandboxUnavailable, match="win32 has no sandbox"):
        confine(Limits(), tmp_path, "win32")


def test_the_macos_profile_denies_by_default_and_takes_paths_as_parameters(tmp_path, monkeypatch):
    (tmp_path / "sandbox-exec").touch(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    folder = tmp_path / 'odd") (allow network*'
    command = confine(Limits(), folder, "darwin").command
    profile = command[command.index("-p") + 1]
    assert "(deny default)" in profile
    assert "network" not in profile
    assert f"SCRATCH={folder.resolve()}" in command


@pytest.mark.slow
def test_a_timeout_on_a_machine_that_is_too_busy_is_not_judged():
    # No machine has two cores to give to one thread.
    with open_sandbox(Limits(wall_seconds=1.5, least_share=2), workers=1) as sandbox:
        [late] = sandbox.run([Program("import time", "time.sleep(60)")])
    assert (late.passed, "too busy" in late.detail) == (None, True)
