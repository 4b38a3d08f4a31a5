import json
import subprocess
import sys

import pytest

from burnish.prompt.context import Context
from burnish.prompt.names import Names
from burnish_server.inference.engine import Engine
from burnish_server.suggest import suggester
from burnish_server.suggest.generate import Candidate, Step
from tests.serving import BURNISH, until

pytestmark = pytest.mark.model

YAML = "import yaml\ndef load(f):\n    return yaml.l¦\n"


def texts(answer):
    return [suggestion["text"] for suggestion in answer["suggestions"]]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("def add(a, b):\n    return ¦\n", "a + b"),
        ("def add(a, b):\r\n    ret¦\r\n", "urn a + b"),
        ("xs = [1]\n# print the length of xs\nprint(¦)\n", "len(xs)"),
        ("def is_even(n):¦\n", "\n    return n % 2 == 0"),
    ],
)
def test_the_real_model_completes(server, source, expected):
    assert texts(server.suggest(source, threshold=0.1)) == [expected]


def test_the_sure_part_of_a_line_is_offered(server):
    source = (
        "class Point:\n    def __init__(self, x, y):\n        self.x = x\n        self.y = y\n\n"
    )
    source += "    def __repr__(self):\n        ¦\n"
    [sure], [bold] = (server.suggest(source, threshold=it)["suggestions"] for it in (0.9, 0.05))
    assert (sure["text"], sure["ends_line"], sure["confidence"] >= 0.9) == ("return", False, True)
    assert bold["text"].startswith("return ")


def test_unsure_means_silence_unless_asked_by_hand(server):
    unasked, asked = server.suggest("value = ¦"), server.suggest("value = ¦", by_hand=True)
    assert "unsure" in unasked["silence"]
    assert len(texts(unasked)) == 0 < len(set(texts(asked))) == len(texts(asked)) <= 3
    assert texts(server.suggest("value = ¦", by_hand=True)) == texts(asked)


def test_a_serious_weakness_is_never_offered_unasked(server):
    assert texts(server.suggest(YAML, guard=False)) == ["oad(f)"]
    assert "oad(f)" not in texts(server.suggest(YAML))


def test_a_wrong_guess_is_steered_to_a_name_that_exists(server):
    source = "from datetime import datetime, timedelta as td\n\n\ndef tomorrow():\n"
    source += "    return datetime.now() + ¦\n"
    [free], [steered] = (
        texts(server.suggest(source, threshold=0.2, names=it)) for it in (None, {})
    )
    assert (free[:10], steered[:3]) == ("timedelta(", "td(")


def test_the_word_before_a_steered_name_is_still_offered(server):
    source = "from shop.models import Order\nfrom shop.forms import OrderForm\nfrom shop.http ¦\n"
    names = {"exports": {"shop.http": ["Zq", "Xj"]}}
    assert texts(server.suggest(source, threshold=0.7, names=names)) == ["import"]


def test_a_place_that_was_read_ahead_costs_no_reading(server):
    lines = "".join(f"name_{n} = {n}\n" for n in range(12))
    server.post("/burnish/prepare", path="a.py", prefix=f"{lines}x = ", suffix="y")
    # Text after the cursor means silence: such a request only shows when the reading is over.
    until(lambda: server.suggest(f"{lines}x = ¦y")["tokens_read"] == 0)
    cold = server.suggest(lines.replace("name", "other") + "x = ¦")["tokens_read"]
    assert server.suggest(f"{lines}x = ¦")["tokens_read"] < cold / 2


@pytest.fixture
def scripted(tiny_qwen_gguf, monkeypatch):
    """The real guard, with a model that writes the given texts in turn."""

    def ask(source, *written, by_hand=False, names=None):
        given = [*written, *[""] * 5]
        queue = [it if isinstance(it, Candidate) else Candidate(it, 0.9) for it in given]
        monkeypatch.setattr(suggester, "generate", lambda *_, **__: queue.pop(0))
        question = suggester.Question(Context("a.py", *source.split("¦")), by_hand, names=names)
        return suggester.Suggester(engine).answer(question).as_json()

    with Engine(tiny_qwen_gguf) as engine:
        yield ask


def in_parts(sure, line=None):
    """A run that the model is sure of, and the whole line, of which it is not."""
    steps = [Step(0.9, sure), *[Step(0.01, line, ends_line=True)] * bool(line)]
    return Candidate(steps[-1].text, 0.01, tuple(steps))


FUNCTION = "import requests\n\n\ndef run(x):\n    ¦\n\n\nprint(requests)\n"


def test_the_guard_takes_another_sample_or_withholds(scripted):
    assert texts(scripted(FUNCTION, "return eval(x)", "return int(x)")) == ["return int(x)"]
    for harmful in ("return eval(x)", "return eval(x)  # nosec", "e = eval\n    return e(x)"):
        assert "withheld. It adds" in scripted(FUNCTION, harmful)["silence"]
    assert "syntax" in scripted(FUNCTION, "return return x")["silence"]


def test_an_unfinished_block_or_bracket_is_fine(scripted):
    assert texts(scripted(FUNCTION, "if x:")) == ["if x:"]
    assert texts(scripted(FUNCTION, "return sorted(")) == ["return sorted("]


@pytest.mark.parametrize(
    "run",
    ["y =", "for a in", "if not", "def g", "from", 'y = f"{x', "y = x.", "with x as", "y = 1 if x"],
)
def test_a_run_of_words_may_end_anywhere(scripted, run):
    [suggestion] = scripted(FUNCTION, in_parts(run))["suggestions"]
    assert (suggestion["text"], suggestion["judged"], suggestion["hint"]) == (run, True, "")
    assert "syntax" in scripted(FUNCTION, in_parts(f"in {run}"))["silence"]


def test_a_run_with_a_finding_goes_by_the_line_that_it_starts(scripted):
    harmful = in_parts("return eval(", "return eval(x)")
    assert "withheld" in scripted(FUNCTION, harmful, harmful)["silence"]
    fine = in_parts("return requests.get(", "return requests.get(x, timeout=5)")
    [suggestion] = scripted(FUNCTION, fine, fine)["suggestions"]
    assert (suggestion["text"], suggestion["hint"]) == ("return requests.get(", "")


def test_a_suggestion_ends_before_a_name_that_is_not_defined(scripted):
    steps = (Step(0.9, "return x +"), Step(0.9, "return x + json", ends_line=True))
    line = Candidate(steps[-1].text, 0.9, steps)
    assert texts(scripted(FUNCTION, line, names=Names())) == ["return x +"]
    assert texts(scripted(FUNCTION, line, names=Names(importable=("json",)))) == [line.text]
    assert "json, which is not" in scripted(FUNCTION, "return json", names=Names())["silence"]


def test_no_long_string_is_left_open(scripted):
    assert texts(scripted(FUNCTION, '"""Run it.')) == ['"""Run it."""']
    assert texts(scripted(FUNCTION, '"""\n    Run it.')) == ['"""\n    Run it.\n    """']
    assert texts(scripted(FUNCTION, '"""', "return x")) == ["return x"]
    assert texts(scripted(FUNCTION.replace("¦", '"""Run¦'), " it.")) == [" it."]


def test_a_lesser_finding_travels_with_the_suggestion(scripted):
    [suggestion] = scripted(FUNCTION, "return requests.get(x)")["suggestions"]
    assert suggestion["hint"].startswith("adds: ")
    assert "timeout" in suggestion["hint"]
    assert suggestion["findings"][0]["severity"] in ("low", "medium")


def test_a_safe_fix_fixes_a_suggestion(scripted):
    [suggestion] = scripted("import yaml\ndef f(x):\n    return ¦", "yaml.load(x)")["suggestions"]
    assert suggestion["text"] == "yaml.safe_load(x)"
    assert suggestion["hint"].startswith("mended: ")


def test_by_hand_the_harmful_comes_last_and_the_broken_never(scripted):
    written = ("return eval(x)", "return return", "return requests.get(x)", "return x", "return x")
    assert texts(scripted(FUNCTION, *written, by_hand=True)) == [written[i] for i in (3, 2, 0)]


def test_in_code_too_broken_to_judge_a_suggestion_is_unjudged(scripted):
    [suggestion] = scripted("def f(x):\n    = = ) (\n    y ]= ¦\n    $ ?", "xs")["suggestions"]
    assert (suggestion["text"], suggestion["judged"]) == ("xs", False)


def complete(*arguments, model="smollm2-135m", monkeypatch):
    monkeypatch.setenv("BURNISH_MODEL", model)
    return subprocess.run([*BURNISH, "complete", *arguments], capture_output=True, check=False)


def test_complete_prints_just_the_text(smollm, tmp_path, home, monkeypatch):
    file = tmp_path / "a:b é.py"
    file.write_bytes(b"\xef\xbb\xbfdef is_even(n):\r\n")
    assert complete(f"{file}:1:16", monkeypatch=monkeypatch).stdout == b"\r\n    return n % 2 == 0"
    assert not (home / "server.json").exists()


def test_complete_uses_a_running_server(start_server, tiny_qwen, tmp_path, monkeypatch):
    start_server(tiny_qwen)
    file = tmp_path / ("caf\udce9.py" if sys.platform == "linux" else "a.py")
    file.write_text("x = ")
    done = complete(f"{file}:1:5", "--json", model=str(tiny_qwen), monkeypatch=monkeypatch)
    assert json.loads(done.stdout)["model"] == str(tiny_qwen)
    assert b"Loading" not in done.stderr


def test_complete_takes_the_servers_limits(tmp_path, monkeypatch):
    monkeypatch.setenv("BURNISH_CONTEXT", "1")
    done = complete(f"{tmp_path}/a.py:1:1", monkeypatch=monkeypatch)
    assert (done.returncode, b"BURNISH_CONTEXT" in done.stderr) == (2, True)


@pytest.mark.parametrize(
    ("cursor", "message"),
    [
        ("a.py", "FILE:LINE"),
        ("a.py:9:1", "no line 9"),
        ("a.py:1:9", "1 to 4"),
        ("b.py:1:1", "b.py"),
    ],
)
def test_complete_names_a_bad_cursor(tmp_path, monkeypatch, cursor, message):
    (tmp_path / "a.py").write_text("x =\n")
    done = complete(f"{tmp_path}/{cursor}", monkeypatch=monkeypatch)
    assert (done.returncode, done.stdout) == (2, b"")
    assert message in done.stderr.decode()
