"""The warm interpreter inside the sandbox. It forks once for each program.

It is started from its text, with the standard library alone. Its settings are its argument; it
then reads one program a line and writes one outcome a line, all as JSON.

A program passes only if its process sends back a token, made for that run, after the last test.
Neither its exit status nor what it prints counts.
"""

import contextlib
import gc
import importlib
import json
import os
import random
import resource
import select
import shutil
import signal
import sys
import time
import types
import unittest
from pathlib import Path
from typing import Any, NoReturn

# Imported once here, these cost a sample nothing.
PRELOADED = """ast asyncio base64 bisect collections concurrent.futures.thread configparser copy csv
dataclasses datetime decimal functools hashlib heapq hmac html http.client http.cookies io itertools
logging math pickle queue re secrets shlex smtplib socket sqlite3 ssl statistics string subprocess
tarfile tempfile threading unittest.mock urllib.request uuid xml.etree.ElementTree zipfile"""
TOKEN_BYTES = 16
DETAIL_CHARACTERS = 300
READ_BYTES = 1 << 16
OUT_OF_TIME = "ran out of time"
PROBE_SECONDS = 0.25

Settings = dict[str, Any]


def run_tests(code: str, tests: str) -> None:
    """Run the code and then its tests; raise whatever they raise."""
    compiled = compile(code, "<solution>", "exec"), compile(tests, "<tests>", "exec")
    module = sys.modules["solution"] = types.ModuleType("solution")
    solution = vars(module)
    exec(compiled[0], solution)  # burnish: ignore[code-injection] The sandbox is there to run it.
    # A copy, or what the tests import would stand in for an import that the code forgot.
    names = dict(solution)
    exec(compiled[1], names)  # burnish: ignore[code-injection] The sandbox is there to run them.
    for name, value in list(names.items()):
        if value is not solution.get(name):
            run_if_test(name, value)


def run_if_test(name: str, value: object) -> None:
    if isinstance(value, type) and issubclass(value, unittest.TestCase):
        unittest.defaultTestLoader.loadTestsFromTestCase(value).debug()
    elif name.startswith("test") and isinstance(value, types.FunctionType):
        result = value()
        if isinstance(result, types.CoroutineType):
            importlib.import_module("asyncio").run(result)


def restrict(settings: Settings, output: int, report: int) -> None:
    """Leave this process its limits, its two pipes, and no way to the harness's streams."""
    os.setsid()
    signal.signal(signal.SIGINT, signal.default_int_handler)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(output, 1)
    os.dup2(output, 2)
    os.closerange(3, report)
    os.closerange(report + 1, 256)
    limits = {
        resource.RLIMIT_CPU: settings["cpu_seconds"],
        resource.RLIMIT_NPROC: settings["processes"] + settings["other_processes"],
        resource.RLIMIT_FSIZE: settings["scratch_mb"] << 20,
        resource.RLIMIT_CORE: 0,
    }
    if sys.platform == "linux":  # macOS does not enforce it.
        limits[resource.RLIMIT_AS] = settings["memory_mb"] << 20
    for kind, wanted in limits.items():
        ceiling = resource.getrlimit(kind)[1]
        limit = wanted if ceiling == resource.RLIM_INFINITY else min(wanted, ceiling)
        resource.setrlimit(kind, (limit, limit))
    os.chdir(settings["scratch"][0])
    # The default stacks of a few dozen threads would use up the memory limit.
    importlib.import_module("threading").stack_size(2 << 20)
    random.seed(0)


def be_sample(job: Settings, settings: Settings, pipes: tuple[int, int], token: bytes) -> NoReturn:
    """Report a dot once confined, then the token or what went wrong."""
    write, leave = os.write, os._exit
    output, report = pipes
    try:
        restrict(settings, output, report)
        write(report, b".")
        run_tests(job["code"], job["tests"])
        write(report, token + b"\n")
    except BaseException as error:
        detail = f"{type(error).__name__}: {error}".removesuffix(": ")[:DETAIL_CHARACTERS]
        write(report, detail.encode("unicode_escape") + b"\n")
    finally:
        leave(0)


def listen(output: int, report: int, settings: Settings) -> tuple[bytes, str]:
    """Return what the sample reported, and the limit that it broke if it broke one."""
    deadline = time.monotonic() + settings["wall_seconds"]
    heard = {output: bytearray(), report: bytearray()}
    open_pipes = {output, report}
    while report in open_pipes and b"\n" not in heard[report]:
        ready = select.select(open_pipes, [], [], max(0.0, deadline - time.monotonic()))[0]
        if not ready:
            return bytes(heard[report]), OUT_OF_TIME
        for pipe in ready:
            chunk = os.read(pipe, READ_BYTES)
            heard[pipe] += chunk
            if not chunk:
                open_pipes.remove(pipe)
        if sum(map(len, heard.values())) > settings["output_kb"] << 10:
            return bytes(heard[report]), "wrote too much output"
    return bytes(heard[report]), ""


def end_processes(sample: int) -> int:
    """End the sample and whatever it started. Return its wait status."""
    # Process 1 is alone with the sample in a namespace, so -1 reaches even what left the group.
    alone = os.getpid() == 1
    for target in (-1,) if alone else (-sample, sample):
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.kill(target, signal.SIGKILL)
    status = os.waitpid(sample, 0)[1]
    if alone:
        collect_orphans()
    return status


def collect_orphans() -> None:
    while True:
        try:
            os.wait()
        except ChildProcessError:
            return


def share_of_a_core() -> float:
    """How much processor this priority gets now. Beside other work, a scheduled run gets little."""
    began, used = time.monotonic(), time.process_time()
    while (waited := time.monotonic() - began) < PROBE_SECONDS:
        pass
    return (time.process_time() - used) / waited


def judge(job: Settings, settings: Settings) -> tuple[bool | None, str]:
    token = os.urandom(TOKEN_BYTES).hex().encode()
    (output, output_end), (report, report_end) = os.pipe(), os.pipe()
    sample = os.fork()
    if sample == 0:
        be_sample(job, settings, (output_end, report_end), token)
    os.close(output_end)
    os.close(report_end)
    reported, broken_limit = listen(output, report, settings)
    status = end_processes(sample)
    os.close(output)
    os.close(report)

    text = reported.removeprefix(b".").decode("ascii", "replace").strip()[:DETAIL_CHARACTERS]
    if not reported.startswith(b"."):
        return None, f"the limits could not be set: {broken_limit or text}"
    if broken_limit == OUT_OF_TIME and share_of_a_core() < settings["least_share"]:
        return None, "the machine was too busy to give it its time"
    if not broken_limit and reported == b"." + token + b"\n":
        return True, ""
    ending = "was killed, or ran out of time" if os.WIFSIGNALED(status) else "exited early"
    return False, broken_limit or text or ending


def empty_folders(folders: list[str]) -> bool:
    """Remove what a sample left. Tell whether that worked."""
    try:
        for entry in [entry for folder in folders for entry in Path(folder).iterdir()]:
            if entry.is_dir() and not entry.is_symlink():
                shutil.rmtree(entry)
            else:
                entry.unlink()
    except (OSError, RecursionError):
        return False
    return True


def warm_up(settings: Settings) -> None:
    for name in PRELOADED.split():
        # A Python may be built without ssl or sqlite3.
        with contextlib.suppress(ImportError):
            importlib.import_module(name)
    if settings["user"] is not None:
        os.setgroups([])
        os.setgid(settings["user"])
        os.setuid(settings["user"])
    # Process 1 gets only the signals that it has a handler for.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # A collection in a sample would otherwise touch, and so copy, every page.
    gc.freeze()


def main() -> None:
    settings = json.loads(sys.argv.pop())
    warm_up(settings)
    # Not sys.stdin, whose buffer a sample would inherit.
    with open(0, "rb", closefd=False) as jobs:
        for line in jobs:
            passed, detail = judge(json.loads(line), settings)
            reusable = empty_folders(settings["scratch"])
            reply = {"passed": passed, "detail": detail, "reusable": reusable}
            os.write(1, json.dumps(reply).encode() + b"\n")


if __name__ == "__main__":
    main()
