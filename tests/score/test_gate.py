"""`--since` with `--fail-on`: what a change answers for, and what it is told."""

import json

import pytest
from markdown_it import MarkdownIt

from tests.score.project import CLEAN, WEAK, burnish, commit, git, notebook, write
from tests.score.test_formats import Page

pytestmark = pytest.mark.usefixtures("without_workers")

SWALLOWS = "def stop(job):\n    try:\n        job.stop()\n    except:\n        pass\n"
SHADOWS = "def first(items):\n    list = items[0]\n    return list\n"
VIEW = 'def view(request):\n    return eval(request.GET["x"])'
GATE = ("score", "--since", "HEAD", "--fail-on", "medium")


def branching(paths, name="route"):
    steps = (f"    if order.kind{n}:\n        order.send{n}()\n" for n in range(paths - 1))
    return f"def {name}(order):\n{''.join(steps)}"


def gate(folder, before, after, *options):
    write(folder, before)
    commit(folder)
    write(folder, after)
    return burnish(folder, *GATE, *options)


def changes(done):
    return {file["path"]: file for file in json.loads(done.stdout)["change"]["files"]}


HARMLESS = {
    "a mild finding in a weak file": (WEAK, WEAK + SHADOWS),
    "a comment": (WEAK, "# Reads a value.\n" + WEAK.replace("(text)\n", "(text)  # as is\n")),
    "wrapped lines": (WEAK, WEAK.replace("eval(text)", "eval(\n        text,\n    )")),
    "a deeper block": (
        SWALLOWS,
        "class A:\n"
        + SWALLOWS.replace("    ", "        ").replace("def stop(", "    def stop(self, "),
    ),
    "a suppression taken off": (WEAK.replace("(text)\n", "(text)  # noqa\n"), WEAK),
    "one more branch": (branching(42), branching(43)),
    "a renamed function": (branching(42), branching(42, "dispatch_all")),
    "a file that parses again": (WEAK + "def (:\n", WEAK),
}
HARMFUL = {
    "a bare except in a clean file": (CLEAN, CLEAN + SWALLOWS),
    "a second copy": (WEAK, WEAK + WEAK.replace("load", "again")),
    "twice the complexity": (branching(42), branching(82)),
    "one fixed and another added": (WEAK, WEAK.replace("eval", "int") + VIEW),
}


@pytest.mark.parametrize("name", [*HARMLESS, *HARMFUL])
def test_a_change_fails_only_if_it_does_harm(tmp_path, name):
    before, after = (HARMLESS | HARMFUL)[name]
    done = gate(tmp_path, {"a.py": before, "broken.py": "def ("}, {"a.py": after})
    assert done.returncode == (name in HARMFUL), done.stdout + done.stderr


def test_each_added_suppression_is_named_with_what_it_hides(tmp_path):
    old = WEAK.replace("(text)\n", "(text)  # nosec\n")
    blanket = "# burnish: file-ignore[code-injection]\n" + WEAK
    before = {"a.py": old, "b.py": blanket, "c.py": WEAK, "d.ipynb": notebook("%pwd")}
    after = {
        "a.py": f"{CLEAN}{old}{VIEW}  # noqa hunter2\nLIMIT = 1  # noqa: E501\n",
        "b.py": blanket + VIEW,
        "c.py": old,
        "d.ipynb": notebook("%pwd", old),
    }
    done = gate(tmp_path, before, after, "--format", "json")
    named = [
        (path, it.get("cell"), it["line"], it["text"], [each["rule"] for each in it["hides"]])
        for path, file in changes(done).items()
        for it in file["suppressions"]
    ]
    assert named == [
        ("a.py", None, 6, "# noqa", ["code-injection"]),
        ("b.py", None, 1, "# burnish: file-ignore[code-injection]", ["code-injection"] * 2),
        ("c.py", None, 2, "# nosec", ["code-injection"]),
        ("d.ipynb", 2, 2, "# nosec", ["code-injection"]),
    ]
    assert (done.returncode, changes(done)["c.py"]["fixed"]) == (0, [])
    for form in ("text", "github", "markdown", "html"):
        assert "noqa hides 1 " in burnish(tmp_path, *GATE, "--format", form).stdout


def test_the_report_has_both_sides(tmp_path):
    before = {"a.py": WEAK + CLEAN, "gone.py": SWALLOWS, "same.py": CLEAN, "test_a.py": CLEAN}
    write(tmp_path, before)
    commit(tmp_path)
    (tmp_path / "gone.py").unlink()
    write(tmp_path, {"a.py": WEAK.replace("eval", "int") + SHADOWS})
    done = burnish(tmp_path, *GATE, "--format", "json")
    change, file = json.loads(done.stdout)["change"], changes(done)["a.py"]
    assert (file["before"], file["after"], changes(done)["gone.py"]["deleted"]) == (67, 95, True)
    functions = [(it["name"], it["before"], it["after"]) for it in file["functions"]]
    assert functions == [("load", 67, 100), ("first", None, 95), ("double", 100, None)]
    assert [it["rule"] for it in file["added"] + file["fixed"]] == [
        "shadowed-builtin",
        "code-injection",
    ]
    assert (change["before"]["files"], change["after"]["files"]) == (3, 2)
    assert (change["after"]["score"], change["after"]["tests"]["score"]) == (96, 100)
    text = burnish(tmp_path, *GATE).stdout
    assert "a.py  67 -> 95\n  load()  67 -> 100\n  first()  new -> 95\n" in text
    assert f"Score {change['before']['score']} -> 96, tests 100 -> 100" in text


def test_an_edit_to_the_settings_is_named(tmp_path):
    before = {"a.py": CLEAN, "pyproject.toml": '[project]\nversion = "1"\n'}
    after = {
        "a.py": WEAK,
        "pyproject.toml": '[project]\nversion = "2"\n',
        "ruff.toml": 'ignore = ["S"]',
    }
    done = gate(tmp_path, before, after, "--format", "json")
    assert (done.returncode, json.loads(done.stdout)["change"]["settings"]) == (0, ["ruff.toml"])


def test_staged_reads_the_index_and_not_the_disk(tmp_path):
    write(tmp_path, {"src/a.py": WEAK})
    git(tmp_path, "init", "-q")
    git(tmp_path, "add", ".")
    write(tmp_path, {"src/a.py": CLEAN, "src/untracked.py": SWALLOWS})
    done = burnish(tmp_path / "src", *GATE, "--staged", "--format", "json")
    assert (done.returncode, list(changes(done))) == (1, ["a.py"])
    git(tmp_path, "add", "src/a.py")
    assert burnish(tmp_path, *GATE, "--staged").returncode == 0


def test_a_merge_does_not_answer_for_the_other_branch(tmp_path):
    write(tmp_path, {"a.py": CLEAN})
    commit(tmp_path)
    git(tmp_path, "branch", "work")
    write(tmp_path, {"a.py": CLEAN + WEAK})
    commit(tmp_path)
    git(tmp_path, "switch", "work")
    git(tmp_path, "merge", "--no-ff", "--no-commit", "main")
    assert burnish(tmp_path, *GATE).returncode == 0
    write(tmp_path, {"a.py": CLEAN + WEAK + SWALLOWS})
    assert burnish(tmp_path, *GATE).returncode == 1


def test_without_since_every_finding_counts(tmp_path):
    write(tmp_path, {"a.py": WEAK})
    statuses = [
        burnish(tmp_path, "score", "--fail-on", it).returncode for it in ("High", "critical", "x")
    ]
    assert statuses == [1, 0, 2]


def test_fingerprints_and_paths_are_the_same_from_anywhere_and_after_edits(tmp_path):
    def prints(folder, *options):
        [run] = json.loads(burnish(folder, "score", "--format", "sarif", *options).stdout)["runs"]
        paths = {
            it["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]
            for it in run["results"]
        }
        assert paths == {"src/a.py"}
        return [it["partialFingerprints"]["burnish/v1"] for it in run["results"]]

    write(tmp_path, {"src/a.py": "def load(a):\n    yield eval(a)\n"})
    commit(tmp_path)
    [first] = prints(tmp_path)
    write(tmp_path, {"src/a.py": CLEAN + "def load(a, b):\n    yield eval(a)\n    yield eval(b)\n"})
    [second] = prints(tmp_path / "src", "--since", "HEAD")
    assert prints(tmp_path / "src") == [first, second] != [first, first]
    [issue] = json.loads(burnish(tmp_path / "src", *GATE, "--format", "gitlab").stdout)
    assert issue["fingerprint"] == second
    assert issue["location"] == {"path": "src/a.py", "lines": {"begin": 5}}


def test_markdown_is_short_and_keeps_text_as_text(tmp_path):
    name = "``<img src=x>|[a](b) @all.py"
    many = "".join(WEAK.replace("load", f"load{n}") for n in range(40))
    comment = gate(tmp_path, {"a.py": CLEAN}, {name: many}, "--format", "markdown").stdout
    page = Page(MarkdownIt().enable("table").render(comment))
    assert {tag for tag, _ in page.tags}.isdisjoint({"img", "a"})
    assert f"{name}:2:12" in page.words and "and 25 more" in page.words
    assert "40 findings added" in comment and "| 100 → " in comment


@pytest.mark.parametrize("by_pre_commit", [False, True])
def test_a_new_caller_answers_for_an_old_sink_in_another_file(tmp_path, monkeypatch, by_pre_commit):
    caller = "from shop.parsing import load\n\n\ndef view(request):\n    return load({})\n"
    before = {
        "shop/__init__.py": "",
        "shop/parsing.py": WEAK,
        "shop/views.py": caller.format('"1"'),
    }
    after = {"shop/views.py": caller.format('request.GET["x"]')}
    if by_pre_commit:
        monkeypatch.setenv("PRE_COMMIT", "1")
    done = gate(tmp_path, before, after, "--format=json", *(after if by_pre_commit else ()))
    sink = changes(done)["shop/parsing.py"]
    [finding] = sink["added"] + sink["worsened"]
    assert (done.returncode, finding["flow"][0]["path"]) == (1, "shop/views.py")


def test_a_shallow_clone_is_judged_only_if_it_shows_where_the_change_began(tmp_path):
    origin, clone = tmp_path / "origin", tmp_path / "clone"
    write(origin, {"a.py": WEAK})
    commit(origin)
    git(origin, "branch", "start")
    git(origin, "checkout", "-b", "mended")
    write(origin, {"a.py": CLEAN})
    commit(origin)
    git(origin, "checkout", "-b", "work", "start")
    write(origin, {"b.py": CLEAN})
    commit(origin)
    git(tmp_path, "clone", "--depth=1", "--no-single-branch", origin.as_uri(), "clone")
    done = burnish(clone, "score", "--since", "origin/mended", "--fail-on", "medium")
    assert done.returncode == 2 and "--unshallow" in done.stderr
    assert burnish(clone, "score", "--since", "origin/start", "--fail-on", "medium").returncode == 0


def test_settings_are_named_when_renamed_away_or_edited_through_extend(tmp_path):
    shared = ("team/base.toml", "team/lint.toml", "data.toml")
    before = dict.fromkeys(shared, "") | {
        "a.py": CLEAN,
        "burnish.toml": 'extend = "team/base.toml"',
        "ruff.toml": 'extend = "team/lint.toml"',
        "api/burnish.toml": "fail-under = 90",
    }
    write(tmp_path, before)
    commit(tmp_path)
    write(tmp_path, dict.fromkeys(shared, 'ignore = ["S307"]'))
    git(tmp_path, "mv", "api/burnish.toml", "api/burnish.old")
    change = json.loads(burnish(tmp_path, *GATE, "--format", "json").stdout)["change"]
    assert change["settings"] == ["api/burnish.toml", "team/base.toml", "team/lint.toml"]
