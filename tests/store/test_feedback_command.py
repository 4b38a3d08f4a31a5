import json
import time

import pytest

from burnish.errors import BurnishError
from burnish.feedback.exchange import from_lines
from burnish.prompt.context import Piece, Window
from tests.store.samples import adapter, add, burnish, record, stored

LEAST = {"path": "a.py", "prefix": "x = ", "suffix": "\n", "kept": "é"}


def line(**fields):
    return json.dumps(LEAST | fields, ensure_ascii=False) + "\n"


def read(text):
    return list(from_lines(text.encode().splitlines(keepends=True), "a.jsonl"))


@pytest.mark.slow
def test_export_and_import_move_every_field(tmp_path, monkeypatch):
    records = [
        record("a", prefix="'😀\u2028'", window=Window(0, 1, 1), pieces=(Piece("b.py", "b"),)),
        record("b", outcome="unseen", kept=None, model="m", adapter="t", confidence=0.5),
    ]
    add(*records)
    exported = burnish("feedback", "export").stdout
    monkeypatch.setenv("BURNISH_HOME", str(tmp_path))
    assert "2 new" in burnish("feedback", "import", "-", feed=exported).stdout
    assert stored() == records


@pytest.mark.slow
def test_importing_again_adds_nothing_however_the_file_was_saved(tmp_path):
    file = tmp_path / "records.jsonl"
    file.write_text(line() + line(kept="2"), encoding="utf-8")
    assert "2 new" in burnish("feedback", "import", file).stdout
    file.write_text(f"\n{line()}  \n{line(kept='2').strip()}", encoding="utf-8-sig", newline="\r\n")
    assert "0 new" in burnish("feedback", "import", file).stdout
    assert [(r.outcome, r.kept) for r in stored()] == [("mined", "é"), ("mined", "2")]


def test_a_bad_line_is_named_and_nothing_changes():
    done = burnish("feedback", "import", "-", feed=f"{line()}\n{{oops\n", status=2)
    assert "line 3" in done.stderr
    assert stored() == []


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ('{"path": "a.py"}', "'prefix', 'suffix', 'kept'"),
        ("[]", "one JSON object"),
        ("[" * 100_000, "nested too deeply"),
        (line(prefix=3), "'prefix' should be a valid string"),
        (line(outcome="liked"), "'accepted', 'partial'"),
        (line(outcome="accepted", kept=None), "null only"),
        (line(time="yesterday"), "ISO 8601"),
        (line(time=1.7e12), "seconds since 1970"),
        (line(confidence=float("nan")), "should be a finite number"),
        (line(window={"start": 0, "split": 9, "end": 0}), "outside"),
        (line(pieces=["b.py"]), "'pieces.0' should have keys"),
    ],
    ids=lambda value: value[-30:],
)
def test_each_fault_has_its_cause(bad, cause):
    with pytest.raises(BurnishError, match=f"a.jsonl, line 2: .*{cause}"):
        read(line() + bad)


def test_crlf_in_texts_becomes_lf_and_the_window_follows():
    window = {"start": 3, "split": 6, "end": 2}
    (found,) = read(
        line(prefix="a\r\nb\r\nc", suffix="\r\nd", window=window, time="1970-01-02T00Z")
    )
    assert (found.prefix, found.window, found.time) == ("a\nb\nc", Window(2, 4, 1), 86_400)


@pytest.mark.slow
def test_status_follows_pause_and_resume():
    add(record("a"), record("b", outcome="rejected"))
    burnish("feedback", "pause")
    status = json.loads(burnish("feedback", "status", "--json").stdout)
    assert (status["paused"], status["outcomes"]) == (True, {"accepted": 1, "rejected": 1})
    burnish("feedback", "resume")
    assert "Recording is on.\n2 records" in burnish("feedback", "status").stdout


def test_show_prints_text_as_text(monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    add(record(suggestion="😀", path="[red]a.py", kept="\x1b[2J[/b]"))
    shown = burnish("feedback", "show").stdout
    assert "[red]a.py:1" in shown
    assert "\\x1b[2J[/b]" in shown


@pytest.mark.slow
def test_forget_asks_first_and_names_the_adapters(tmp_path):
    add(record("a"))
    trained = adapter(tmp_path, trained_on=["a"])
    heir = adapter(tmp_path, trained_on=["b"], parent=trained.id)
    other = adapter(tmp_path, trained_on=["b"])
    assert "--yes" in burnish("feedback", "forget", "--all", status=1).stderr
    assert len(stored()) == 1
    said = burnish("feedback", "forget", "--all", feed="y\n").stdout
    assert [a.id in said for a in (trained, heir, other)] == [True, True, False]
    assert stored() == []


@pytest.mark.slow
def test_forget_by_age():
    add(record("old", time=time.time() - 40 * 86_400), record("new", time=time.time()))
    burnish("feedback", "forget", "--older-than", "30d", "--yes")
    assert [r.id for r in stored()] == ["new"]


@pytest.mark.slow
@pytest.mark.parametrize("arguments", [[], ["--all", "a.py"], ["--older-than", "soon"], [""]])
def test_an_unclear_forget_erases_nothing(arguments):
    add(record(path="a.py"))
    burnish("feedback", "forget", "--yes", *arguments, status=2)
    assert len(stored()) == 1


@pytest.mark.slow
def test_forget_takes_the_checkpoints_that_learned_from_the_records(home):
    add(record("a"), record("b", path="/project/b.py"))
    for name, train, inherited in [("own", "a", "b"), ("heir", "b", "a"), ("other", "b", "b")]:
        (home / "runs" / name / "checkpoint-3").mkdir(parents=True)
        state = {"train": [train], "inherited": [inherited]}
        (home / "runs" / name / "run.json").write_text(json.dumps(state))
    burnish("feedback", "forget", "/project/a.py", "--yes")
    assert [left.parent.name for left in home.glob("runs/*/checkpoint-*")] == ["other"]


@pytest.mark.slow
def test_forgetting_all_leaves_only_the_runs_on_problems(home):
    for name in ("problems", "feedback", "damaged", ".import"):
        (home / "runs" / name).mkdir(parents=True)
    for name in ("problems", "feedback"):
        (home / "runs" / name / "run.json").write_text(json.dumps({"recipe": {"tasks": name}}))
    burnish("feedback", "forget", "--all", "--yes")
    assert [left.name for left in (home / "runs").iterdir()] == ["problems"]


@pytest.mark.slow
def test_import_tells_of_ids_that_are_taken():
    add(record("1"))
    line = json.dumps({"id": "1", "path": "b.py", "prefix": "x = ", "suffix": "", "kept": "2"})
    assert "Left out 1 record whose id" in burnish("feedback", "import", "-", feed=line).stdout
