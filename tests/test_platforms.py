"""What is decided for each system and GPU, with that system's paths and outputs."""

import subprocess
import sys
from pathlib import PurePosixPath, PureWindowsPath
from xml.etree import ElementTree

import pytest

from burnish.schedule.job import ScheduledJob
from burnish.schedule.task_scheduler import task_definition
from burnish.system.gpu import describe_training
from burnish_server.inference.cuda import libraries_among


def test_the_windows_task_runs_on_after_unplugging():
    job = ScheduledJob("train", ("python.exe", "--home", r"C:\Users\Tom & Jo\burnish"))
    task = ElementTree.fromstring(task_definition(job, r"C:\py\pythonw.exe").encode("utf-16"))
    assert task.findtext(".//{*}StopIfGoingOnBatteries") == "false"
    assert task.findtext(".//{*}Arguments") == r'--home "C:\Users\Tom & Jo\burnish"'


@pytest.mark.slow
@pytest.mark.parametrize(("arguments", "status"), [("schedule status", 0), ("adapters use x", 2)])
def test_a_command_runs_without_streams_as_under_pythonw(arguments, status):
    program = "import sys, burnish.cli; sys.stdout = sys.stderr = None; burnish.cli.main()"
    assert subprocess.run([sys.executable, "-c", program, *arguments.split()]).returncode == status


@pytest.mark.parametrize(
    ("system", "folder", "names", "others"),
    [
        (
            "linux",
            PurePosixPath("/env/site-packages/nvidia/cublas/lib"),
            ["libcudart.so.12", "libcublasLt.so.12", "libcublas.so.12"],
            ["libnvblas.so.12", "libcudart_static.a"],
        ),
        (
            "win32",
            PureWindowsPath(r"C:\env\Lib\site-packages\nvidia\cu13\bin\x86_64"),
            ["cudart64_13.dll", "cublasLt64_13.dll", "cublas64_13.dll"],
            ["nvblas64_13.dll", "cudart.lib"],
        ),
    ],
)
def test_cudas_libraries_load_after_those_that_they_need(system, folder, names, others):
    files = [folder / name for name in (*names, *others)]
    assert [file.name for file in libraries_among(files, system)] == names


@pytest.mark.parametrize(
    ("facts", "words"),
    [
        ((None, True, ["RTX 3060"], "win32"), "on the GPU (CUDA, RTX 3060)"),
        ((None, False, ["RTX 3060"], "win32"), "on the CPU: torch has no CUDA for the RTX 3060"),
        (("it is off", True, ["RTX 3060"], "linux"), "on the CPU: it is off"),
        ((None, False, [], "darwin"), "on the GPU (Metal)"),
        ((None, True, [], "linux"), "on the CPU: there is no NVIDIA card"),
    ],
)
def test_where_training_runs_is_said(facts, words):
    assert describe_training(*facts).startswith(words)
