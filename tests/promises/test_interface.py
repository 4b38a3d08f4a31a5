"""What docs/api.md promises is still there. Additions pass; removals and changes fail."""

import re
from pathlib import Path

from tests.promises.answers import answers
from tests.promises.interface import ROOT, interface
from tests.promises.outputs import outputs

PROMISED = Path(__file__).with_name("promised.txt").read_text("utf-8").splitlines()
ANSWERED = {fact for fact in PROMISED if fact.startswith(("answer ", "event ", "refusal "))}
PUT_OUT = {fact for fact in PROMISED if fact.startswith(("prints ", "message "))}
PAGE = (ROOT / "docs" / "api.md").read_text("utf-8")


def facts(kind):
    return [fact.split()[1:] for fact in PROMISED if fact.startswith(f"{kind} ")]


def listed(pattern):
    return set(re.findall(pattern, PAGE))


def test_nothing_promised_is_gone_or_changed():
    assert sorted(set(PROMISED) - ANSWERED - PUT_OUT - interface()) == []


def test_no_promised_field_of_an_answer_is_gone(home, tiny_qwen_gguf):
    assert sorted(ANSWERED - answers(home, tiny_qwen_gguf)) == []


def test_no_promised_key_of_a_command_or_a_message_is_gone(home, tmp_path, tiny_qwen_gguf):
    assert sorted(PUT_OUT - outputs(home, tmp_path, tiny_qwen_gguf)) == []


def test_the_page_lists_the_pinned_keys_of_each_command():
    pinned = {(" ".join(command), key) for *command, key in facts("prints") if "." not in key}
    rows = re.findall(r"(?m)^\| `([a-z ]+) --(?:progress )?json` \| [^:]+:([^.|]+)", PAGE)
    assert {(command, key) for command, keys in rows for key in re.findall(r"\w+", keys)} == pinned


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
