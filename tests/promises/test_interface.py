"""What docs/api.md promises is still there. Additions pass; removals and changes fail."""

import re
from pathlib import Path

from tests.promises.answers import answers
from tests.promises.interface import ROOT, interface

PROMISED = Path(__file__).with_name("promised.txt").read_text("utf-8").splitlines()
ANSWERED = {fact for fact in PROMISED if fact.startswith(("answer ", "event ", "refusal "))}
PAGE = (ROOT / "docs" / "api.md").read_text("utf-8")


def facts(kind):
    return [fact.split()[1:] for fact in PROMISED if fact.startswith(f"{kind} ")]


def listed(pattern):
    return set(re.findall(pattern, PAGE))


def test_nothing_promised_is_gone_or_changed():
    assert sorted(set(PROMISED) - ANSWERED - interface()) == []


def test_no_promised_field_of_an_answer_is_gone(home, tiny_qwen_gguf):
    assert sorted(ANSWERED - answers(home, tiny_qwen_gguf)) == []


def test_the_page_lists_the_pinned_commands_and_flags():
    pinned = {}
    for name, *words in facts("command"):
        inner = [word for word in words[:1] if word.islower()]
        pinned.setdefault(name, set()).update(inner, (w for w in words if w.startswith("-")))
    rows = re.findall(r"(?m)^\| `burnish (\w+) ?(.*)", PAGE)
    assert {name: set(re.findall(r"`([a-z-]+)", f"`{rest}")) for name, rest in rows} == pinned


def test_the_page_lists_the_other_pinned_names():
    assert listed(r"`((?:GET|POST) /\S+)`") == {" ".join(words) for words in facts("route")}
    assert listed(r"`(BURNISH_\w+)`") == {name for (name,) in facts("environment")}
    assert listed(r"`(burnish[./]\w+)") == {words[0] for words in facts("python") + facts("lsp")}
    rows = re.findall(r"(?m)^\| A (report|function|finding) \| (.*)", PAGE)
    fields = {(kind, name) for kind, names in rows for name in re.findall(r"\w+", names)}
    assert fields == {(kind, name) for kind, name, _ in facts("json")}
