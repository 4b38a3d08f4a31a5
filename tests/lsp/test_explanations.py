"""Hovers, and what a click on a lens does."""

import pytest

from burnish.quality.rules.catalogue import find_rule
from burnish_lsp.features.markup import Markdown
from tests.lsp.client import edit, position, span
from tests.lsp.samples import CLEAN, WEAK, rule_of

TWO_FINDINGS = """class Job:
    @eval(input())
    def __init__(self, text, seen=[]):
        self.seen = seen
        seen.append(text)
"""


def hover(editor, uri, *place):
    answer = editor.about("hover", uri, position=position(*place))
    return answer and answer["contents"]["value"]


@pytest.mark.slow
def test_a_finding_has_its_why_its_cwe_and_a_fixed_example(editor, uri):
    editor.open(uri, WEAK)
    rule, text = find_rule(rule_of(WEAK)), hover(editor, uri, 1, 13)
    assert Markdown().text(rule.why) in text
    assert "[CWE-95](https://cwe.mitre.org/data/definitions/95.html)" in text
    assert f"```python\n{rule.good.strip()}\n```" in text
    assert hover(editor, uri, 1, 5) is None
    assert hover(editor, uri, 99, 0) is None


def test_a_def_shows_the_weights_that_make_its_number(editor, uri):
    editor.open(uri, TWO_FINDINGS + CLEAN)
    text = hover(editor, uri, 2, 10)
    assert "`Job.__init__` scores 57 of 100" in text
    assert "- Line 2: " in text
    assert "- Line 3: " in text
    assert "100 / (1 + 7.5 / 10)" in text
    assert "no findings" in hover(editor, uri, 5, 5)


def test_text_never_becomes_markup():
    markdown = Markdown()
    assert markdown.text("![a](b) <i>\n\n# `__x__` *") == r"\!\[a\](b) \<i\> \# `__x__` \*"
    assert markdown.python("s = '```'") == "````python\ns = '```'\n````"


@pytest.mark.slow
def test_a_click_on_a_lens_explains_it_and_goes_to_the_worst_finding(start, uri):
    capabilities = {
        "window": {"showDocument": {"support": True}},
        "textDocument": {"hover": {"contentFormat": ["plaintext"]}},
    }
    editor = start(capabilities=capabilities)
    editor.answers["window/showDocument"] = {"success": True}
    editor.open(uri, "import os\n" + WEAK + CLEAN)
    lenses = editor.about("codeLens", uri)
    editor.change(uri, edit("\n", 0, 0))
    for lens in lenses:
        assert (
            lens["command"]["command"] in editor.capabilities["executeCommandProvider"]["commands"]
        )
        editor.execute(lens["command"])
    file, weak, clean = (params["message"] for params in editor.received("window/showMessage"))
    assert "security 67" in file
    assert weak == f"load scores 67 of 100. Findings: {find_rule(rule_of(WEAK)).what} (high)."
    assert clean == "double scores 100 of 100."
    assert [p["selection"] for p in editor.received("window/showDocument")] == [span(3, 11)] * 2
    assert "CWE-95 (https://" in hover(editor, uri, 3, 12)


@pytest.mark.slow
def test_a_files_lens_goes_to_its_worst_function_and_names_its_commonest_weakness(start, uri):
    editor = start(capabilities={"window": {"showDocument": {"support": True}}})
    grave = "def first(text):\n    return eval(text)\n"
    calls = ("os.system(text)", "pickle.loads(text)", "yaml.load(text)", "hashlib.md5(text)")
    worst = "def worst(text):\n" + "".join(f"    print({call})\n" for call in calls)
    unused = "".join(f"import unused_{number}\n" for number in range(5))
    head = f"{unused}import hashlib, os, pickle, yaml\n{grave}def risky(a=[]):\n    a.append(1)\n"
    editor.open(uri, head + worst)
    editor.settled(uri)
    editor.execute(editor.about("codeLens", uri)[0]["command"])
    [shown] = editor.until(lambda: editor.received("window/showDocument"))
    assert shown["selection"]["start"]["line"] > head.count("\n")
    assert "5 × " in editor.received("window/showMessage")[0]["message"]
