"""docs/limits.md equals the code, and a file far past a limit costs little to refuse."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from burnish import reading, score
from burnish.audit import database, manifests, update
from burnish.feedback import mining
from burnish.feedback import store as feedback
from burnish.project import cache, content
from burnish.prompt import sample, stop
from burnish.quality.syntax import budget, parsing
from burnish.quality.tools import process
from burnish.quality.tools.ruff import RUFF
from burnish.quality.tools.ty import TY
from burnish.system import git
from burnish_lsp.outcomes import tracker, watch, writer
from burnish_lsp.suggest import link, liveness
from burnish_lsp.transport import framing
from burnish_server.inference import engine
from burnish_server.service import editor_routes as editor
from burnish_server.service import exchange, worker
from burnish_server.service import infill_route as infill
from burnish_server.service import openai_routes as openai
from burnish_trainer.adapters import bundle
from burnish_trainer.data import records as training
from burnish_trainer.sandbox.job import Limits
from burnish_trainer.training import job

UNITS = {"": 1, "s": 1, "kB": 2**10, "MB": 2**20, "GB": 2**30}
SANDBOX = Limits()
IN_CODE = {
    "Code in a file": reading.MAX_CODE,
    "A notebook, with its outputs": content.MAX_NOTEBOOK,
    "A lock or requirements file": manifests.MAX_MANIFEST,
    "A download of advisories": update.MAX_ARCHIVE,
    "One advisory": database.MAX_RECORD,
    "Tokens in a file": parsing.MAX_TOKENS,
    "Levels of syntax": parsing.MAX_DEPTH,
    "Ruff's or ty's time on one file": process.TIME_LIMIT,
    "The longest pause before a failing analyzer restarts": (process.MAX_BACK_OFF),
    "Processor time of each analyzer on one file": budget.BASE_SECONDS,
    "More for each MB, for ruff and ty": budget.TOOL_SECONDS_A_MEGABYTE,
    "More for each MB, for Burnish's own checks": budget.SECONDS_A_MEGABYTE,
    "The memory of Burnish's own checks": budget.MAX_MEMORY,
    "Ruff's memory": RUFF.max_memory,
    "ty's memory": TY.max_memory,
    "Ruff's or ty's answer for one file": process.MAX_ANSWER,
    "Values in a request's body": exchange.MAX_VALUES,
    "A server's silence before it is replaced": liveness.HEALTH_SECONDS,
    "One call of git": git._TIMEOUT_SECONDS,
    "Cached results": cache.MAX_BYTES,
    "A settings file or a recipe": reading.MAX_TOML,
    "A line of feedback or of problems": reading.MAX_LINE,
    "An adapter's bundle": bundle.MAX_BYTES,
    "A bundle's header": bundle.MAX_DESCRIPTION_BYTES,
    "One LSP message": framing.MAX_MESSAGE,
    "The longest pause before a failing server restarts": (link._MAX_BACK_OFF),
    "Tokens of a suggested line": sample.MAX_LINE_TOKENS,
    "Tokens of a suggested block": sample.MAX_BLOCK_TOKENS,
    "Lines of a suggested block": stop.MAX_BLOCK_LINES,
    "A request's body": exchange.MAX_BODY_BYTES,
    "Requests that are waiting": worker.MAX_WAITING,
    "Tokens of a prompt and its completion": engine.MAX_LENGTH,
    "Choices in a request": openai.MAX_CHOICES,
    "Stop strings": openai.MAX_STOPS,
    "Characters in a stop string": openai.MAX_STOP,
    "`logprobs`": openai.MAX_LOGPROBS,
    "Chunks in `input_extra`": infill.MAX_CHUNKS,
    "`pieces` of other files": editor.MAX_PIECES,
    "Characters in a `path` or a model's `name`": editor.MAX_PATH,
    "Characters in a `document`": editor.MAX_DOCUMENT,
    "Millions of bytes in the store, by default": feedback.DEFAULT_CAP_MB,
    "Places followed in one file": tracker.MAX_WATCHES,
    "Characters of kept text in an editor's record": watch._MAX_KEPT,
    "Records held back while the disk is full": writer._MAX_WAITING,
    "Lines mined from one file in one commit": mining._MAX_FROM_AN_EDIT,
    "Characters in a mined line": mining._MAX_LINE,
    "Records that a personal run uses": training.NEWEST_USED,
    "Tasks that a run draws": job.MAX_DRAWN,
    "Processor time of each process": SANDBOX.cpu_seconds,
    "A sample's time in all": SANDBOX.wall_seconds,
    "Memory of each process": SANDBOX.memory_mb * 2**20,
    "Processes and threads": SANDBOX.processes,
    "Output": SANDBOX.output_kb * 2**10,
    "The scratch folder": SANDBOX.scratch_mb * 2**20,
}
# These two are Python's own.
NESTED = {
    "Open brackets": lambda levels: f"x = {'(' * levels}1{')' * levels}\n",
    "Levels of indentation": lambda levels: (
        "".join(f"{' ' * level}if input():\n" for level in range(levels)) + " " * levels + "pass\n"
    ),
}
PROBLEMS = """
import pathlib, sys
from burnish.errors import BurnishError
from burnish_trainer.data.problems.reader import read_problems
try:
    read_problems(pathlib.Path("huge"))
except BurnishError as error:
    print(error, file=sys.stderr)
    sys.exit(error.exit_status)
"""


def stated():
    page = (Path(__file__).parent.parent / "docs" / "limits.md").read_text("utf-8")
    rows = re.findall(r"^- (.+): ([\d,]+) ?(\w*)$", page, re.MULTILINE)
    assert len(rows) == page.count("\n- ")
    return {what: int(number.replace(",", "")) * UNITS[unit] for what, number, unit in rows}


def test_the_table_equals_the_constants():
    assert {what: limit for what, limit in stated().items() if what not in NESTED} == IN_CODE


@pytest.mark.parametrize("what", NESTED)
def test_code_is_judged_up_to_the_stated_nesting(what):
    limit, code = stated()[what], NESTED[what]
    assert score(code(limit)).error is None
    assert score(code(limit + 1)).score is None


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="needs sparse files and a limit on memory")
@pytest.mark.parametrize(
    ("name", "arguments", "limit"),
    [
        ("huge.py", ["-m", "burnish", "score", "huge.py"], "2 MB"),
        ("huge", ["-m", "burnish", "score", "-"], "2 MB"),
        ("huge.ipynb", ["-m", "burnish", "score", "huge.ipynb"], "100 MB"),
        ("burnish.toml", ["-m", "burnish", "score", "."], "1 MB"),
        ("huge", ["-m", "burnish", "feedback", "import", "huge"], "64 MB"),
        ("huge", ["-m", "burnish", "train", "--recipe", "huge"], "1 MB"),
        ("huge", ["-m", "burnish", "adapters", "import", "huge"], "4 GiB"),
        ("huge", ["-c", PROBLEMS], "64 MB"),
    ],
    ids=["code", "stdin", "notebook", "settings", "feedback", "recipe", "bundle", "problems"],
)
def test_a_file_of_50_gb_is_refused_within_caps_on_memory_and_work(
    tmp_path, monkeypatch, name, arguments, limit
):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")  # numpy would reserve memory for each core
    capped = ["sh", "-c", 'ulimit -d 600000 && ulimit -t 20 && exec "$@"', "sh", sys.executable]
    with (tmp_path / name).open("w+b") as huge:
        huge.truncate(50 * 2**30)
        done = subprocess.run(
            [*capped, *arguments], cwd=tmp_path, stdin=huge, capture_output=True, text=True
        )
    (tmp_path / name).unlink()
    assert (done.returncode, "Traceback" in done.stderr) == (2, False), done.stderr
    assert f" {limit}" in done.stderr
