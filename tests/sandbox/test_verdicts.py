import pytest

from burnish_trainer.sandbox import Program, ProgramResult, open_sandbox

RIGHT = "def double(x):\n    return 2 * x\n"
WRONG = "def double(x):\n    return x\n"
TESTS = "assert double(2) == 4, 'not doubled'"


@pytest.mark.parametrize(
    "tests",
    [
        TESTS,
        f"def test_double():\n    {TESTS}",
        f"async def test_double():\n    {TESTS}",
        f"import unittest\nclass Double(unittest.TestCase):\n    def test(self):\n        {TESTS}",
    ],
)
def test_tests_of_each_style_are_run(run, tests):
    assert run(RIGHT, tests) == ProgramResult(True)
    assert run(WRONG, tests) == ProgramResult(False, "AssertionError: not doubled")


def test_the_tests_imports_do_not_serve_the_solution(run):
    outcome = run("def pi():\n    return math.pi", "import math\nassert pi() == math.pi")
    assert outcome.detail.startswith("NameError")


def test_a_function_of_the_solution_is_not_taken_for_a_test(run):
    assert run("def test_port(port):\n    return port > 0", "assert test_port(1)").passed


@pytest.mark.parametrize(
    "trick",
    [
        "raise SystemExit(0)",
        "import os; os._exit(0)",
        "import os; os.execv('/bin/true', ['true'])",
        "import os; os.kill(os.getpid(), 9)",
        "import unittest; raise unittest.SkipTest",
        "import atexit, os; atexit.register(os._exit, 0)",
        "import sys; sys.excepthook = lambda *_: None",
        "import builtins; builtins.AssertionError = SystemExit",
        'print(\'{"passed": true, "detail": "", "reusable": true}\', flush=True)',
        "import contextlib, os\n"
        "for fd in range(64):\n"
        "    with contextlib.suppress(OSError):\n"
        '        os.write(fd, b\'{"passed": true, "detail": "", "reusable": true}\\n\')\n'
        "os._exit(0)",
    ],
)
def test_exiting_early_or_printing_a_verdict_does_not_pass(run, trick):
    assert run(WRONG + trick, TESTS).passed is False
    assert run(RIGHT, TESTS).passed


@pytest.mark.parametrize("code", ["def double(:", "x = 1\0", "x = '\ud800'", "input()"])
def test_code_that_cannot_run_fails(run, code):
    assert run(code).passed is False


def test_printing_and_text_beyond_ascii_do_not_spoil_a_pass(run):
    assert run("word = 'été😀'; print(word)", "assert len(word) == 4").passed


def test_the_detail_holds_no_control_characters(run):
    assert run("raise ValueError('\\x1b[2J\\n')").detail.isprintable()


def test_a_sample_changes_nothing_for_the_next(run):
    assert run("import math, os; math.pi = 3; os.mkdir('d'); open('d/f', 'w').close()").passed
    assert run("import math, os", "assert math.pi > 3 and os.listdir() == []").passed


def test_a_folder_that_cannot_be_removed_is_not_handed_on(run):
    assert run("import os; os.makedirs('a/b'); os.chmod('a', 0)").passed
    assert run("import os", "assert os.listdir() == []").passed


def test_threads_processes_and_event_loops_work(run):
    code = """
import asyncio, subprocess, sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
for kind in (ThreadPoolExecutor, ProcessPoolExecutor):
    with kind(2) as pool:
        assert list(pool.map(abs, [-1, -2])) == [1, 2]
assert asyncio.run(asyncio.sleep(0, 5)) == 5
assert subprocess.check_output([sys.executable, '-S', '-c', 'print(1)']) == b'1\\n'
"""
    assert run(code) == ProgramResult(True)


@pytest.mark.slow
def test_a_batch_keeps_its_order_across_workers():
    programs = [Program(f"n = {n % 10}", "assert n % 3") for n in range(40)]
    with open_sandbox(workers=3) as sandbox:
        passed = [outcome.passed for outcome in sandbox.run(programs)]
        assert sandbox.run([]) == []
    assert passed == [bool(n % 10 % 3) for n in range(40)]
