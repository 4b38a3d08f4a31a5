"""Stand-ins for the schedulers' programs are the only ones on PATH, so no real job is installed."""

import configparser
import json
import plistlib
import shutil
import subprocess
import sys
import time
from dataclasses import replace
from xml.etree import ElementTree

import psutil
import pytest

from burnish.errors import BurnishError
from burnish.feedback.store import FeedbackStore
from burnish.registry.runs import (
    NEW_RECORDS_NEEDED,
    RunResult,
    last_result,
    save_failure,
    save_result,
    training_lock,
)
from burnish.schedule import switch, tick
from burnish.schedule.conditions import Situation, observe, waiting_for
from burnish.schedule.job import this_job
from burnish.schedule.status import schedule_status
from burnish.system.home import home_folder
from tests.store.samples import add, burnish, record

ANALYZE = shutil.which("systemd-analyze")
# Each keeps what it was given in the file $JOB.
STAND_INS = {
    "systemctl": """case $2 in enable) echo "$4" >"$JOB";; disable) /bin/rm "$JOB";;
        is-enabled) test -e "$JOB";; esac""",
    "crontab": """case $1 in -) /bin/cat >"$JOB";;
        -l) /bin/cat "$JOB" || { echo no crontab for you >&2; exit 1; };; esac""",
    "launchctl": """case $1 in bootstrap) /bin/cp "$3" "$JOB";; bootout) /bin/rm "$JOB";;
        print) test -e "$JOB";; esac""",
    "schtasks": """case $1 in /Create) /bin/cp "$6" "$JOB";; /Delete) /bin/rm "$JOB";;
        /Query) test -e "$JOB";; esac""",
}
PLATFORMS = {"launchctl": "darwin", "schtasks": "win32"}
DUE = Situation(10**6, NEW_RECORDS_NEEDED, 0, None, False, False, 5)


@pytest.fixture(autouse=True)
def install(tmp_path, monkeypatch):
    (tmp_path / "bin").mkdir()
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("JOB", str(tmp_path / "job"))
    monkeypatch.setenv("BURNISH_HOME", str(tmp_path / """it's 100% "é" & $HOME"""))
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)

    def install(program, script=None):
        file = tmp_path / "bin" / program
        file.write_text(f"#!/bin/sh\n{script or STAND_INS[program]}\n")
        file.chmod(0o700)
        names = switch._PREFERRED.get(PLATFORMS.get(program), ["systemd", "cron"])
        monkeypatch.setattr(switch, "_candidates", lambda: names)
        return tmp_path / "job"

    return install


@pytest.fixture
def due(monkeypatch):
    add(*(record(str(number)) for number in range(NEW_RECORDS_NEEDED)))
    monkeypatch.setattr(psutil, "cpu_percent", lambda _: 0)
    monkeypatch.setattr(psutil, "sensors_battery", lambda: None)


@pytest.mark.parametrize("program", STAND_INS)
def test_on_and_off_may_be_repeated(install, tmp_path, program):
    install(program)
    for turn in (switch.turn_off, switch.turn_on, switch.turn_on, switch.turn_off):
        turn()
        assert schedule_status().enabled == (turn is switch.turn_on)
    assert not list(tmp_path.rglob("burnish-train-*"))


@pytest.mark.slow
def test_cron_keeps_other_lines_and_its_command_reaches_this_home(install, monkeypatch):
    install("systemctl", "exit 1")
    table = install("crontab")
    theirs = b"# caf\xe9\n\n0 3 * * * backup\n"
    table.write_bytes(theirs)
    burnish("schedule", "on")
    assert "on, through cron" in burnish("schedule", "on").stdout
    (line,) = table.read_bytes().removeprefix(theirs).decode().splitlines()
    add(record())
    assert "%" not in line.replace("\\%", "")
    command = line.split(maxsplit=5)[5].replace("\\%", "%").replace(">/dev/null", "")
    ran = subprocess.run(["/bin/sh"], input=command, env={}, capture_output=True, text=True)
    assert f"1 of {NEW_RECORDS_NEEDED} new records" in ran.stdout
    burnish("schedule", "off")
    assert table.read_bytes() == theirs


def test_a_crontab_that_cannot_be_read_is_not_overwritten(install):
    table = install("crontab", 'test $1 = -l && { echo denied >&2; exit 1; }; echo >"$JOB"')
    with pytest.raises(BurnishError, match="denied"):
        switch.turn_on()
    assert not table.exists()


def test_the_systemd_units_are_valid(install, tmp_path):
    install("systemctl")
    switch.turn_on()
    service, timer = sorted(tmp_path.glob(".config/systemd/user/*"))
    unit = configparser.ConfigParser(interpolation=None)
    unit.read(service)
    assert unit["Service"]["ExecStart"].endswith("""it's 100%% \\"é\\" & $$HOME\"""")
    if ANALYZE:
        checked = subprocess.run(
            [ANALYZE, "verify", service, timer], capture_output=True, text=True
        )
        assert checked.returncode == 0
        assert service.stem not in checked.stderr


def test_the_launchd_agent_holds_the_command(install):
    agent = install("launchctl")
    switch.turn_on()
    assert plistlib.loads(agent.read_bytes())["ProgramArguments"] == list(this_job().command)


def test_the_windows_task_holds_the_command(install):
    task = install("schtasks")
    switch.turn_on()
    arguments = ElementTree.parse(task).findtext(".//{*}Arguments")
    assert arguments == subprocess.list2cmdline(this_job().command[1:])


@pytest.mark.slow
def test_no_scheduler_is_named_as_the_cause():
    assert "no scheduler" in burnish("schedule", "on", status=2).stderr
    assert json.loads(burnish("schedule", "status", "--json").stdout)["enabled"] is False


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"new_records": 3}, "3 of"),
        ({"training": True}, "under way"),
        ({"on_battery": True}, "mains"),
        ({"cpu_percent": 80}, "80% busy"),
        ({"last_suggestion": DUE.now - 60}, "without a suggestion"),
        ({"last": RunResult(DUE.now - 60, "failed", "", 0)}, "failed"),
    ],
)
def test_each_condition_holds_a_run_back(change, reason):
    assert waiting_for(DUE) == []
    (waiting,) = waiting_for(replace(DUE, **change))
    assert reason in waiting


@pytest.mark.slow
def test_a_due_run_has_low_priority_and_uses_the_records_up(due, install, monkeypatch):
    install("crontab")
    with monkeypatch.context() as shell:
        shell.setenv("BURNISH_MODEL", "smollm2-135m")
        shell.setenv("https_proxy", "http://127.0.0.1:9")
        switch.turn_on()
    trainer = """
import os, time
from burnish.feedback.store import FeedbackStore
from burnish.system.home import home_folder
from burnish.registry.runs import RunResult, save_result
assert os.environ["https_proxy"] == "http://127.0.0.1:9"
summary = f"{os.nice(0)} {os.environ['BURNISH_MODEL']}"
save_result(RunResult(time.time(), "promoted", summary, FeedbackStore().mark()))
"""
    monkeypatch.setattr(tick, "TRAIN", (sys.executable, "-c", trainer))
    with training_lock():
        assert "under way" in tick.train_if_due()
    assert tick.train_if_due() == "19 smollm2-135m"
    assert "0 of" in tick.train_if_due()
    assert "promoted. 19" in burnish("schedule", "status").stdout


@pytest.mark.slow
def test_the_real_trainers_refusal_to_start_is_the_last_result(due):
    assert "too few records" in tick.train_if_due()
    assert (last_result().outcome, last_result().time <= time.time()) == ("failed", True)
    assert "since the run that failed" in tick.train_if_due()


@pytest.mark.parametrize(
    ("by_hand", "resumes", "calls"),
    [(False, True, "new resume"), (False, False, "new resume new"), (True, True, "new new")],
)
def test_a_run_that_was_cut_off_goes_on(due, monkeypatch, by_hand, resumes, calls):
    def begin(name):
        (home_folder("runs", name) / "run.json").touch()

    def train(*options):
        made.append("resume" if options else "new")
        if len(made) == 1:
            begin("2")
            raise KeyboardInterrupt  # the job dies with the session
        if options and not resumes:
            return 2, "its records were forgotten"
        save_result(RunResult(time.time(), "promoted", "done", 0))
        return 0, ""

    made = []
    monkeypatch.setattr(tick, "_train", train)
    begin("1")
    with pytest.raises(KeyboardInterrupt):
        tick.train_if_due()
    if by_hand:
        begin("3")
    assert (tick.train_if_due(), made) == ("done", calls.split())
    tick.train_if_due()
    assert made[-1] == "new"


def test_neither_a_failed_run_nor_a_wrong_clock_hides_what_has_happened():
    now = time.time()
    add(record("used", time=now - 60))
    with FeedbackStore() as store:
        save_result(RunResult(now, "refused", "", store.mark()))
        add(record("new", time=now + 86_400))
        save_failure("")
    situation = observe(0)
    assert (situation.new_records, situation.last_suggestion) == (1, now - 60)
