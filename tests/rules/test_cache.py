from hypothesis import given, settings
from hypothesis import strategies as st

from burnish.quality.linter.checks import CheckCache
from burnish.quality.rules.catalogue import all_rules
from tests.rules.snippets import hits

PARTS = [
    *(rule.bad for rule in all_rules().values() if len(rule.bad) < 500),
    "\n\n",
    "# A comment\n",
    "eval = print\n",
    "from os import system as run\n",
    "def go(x):\n    run(x)\n",
    "async def run(x):\n    await x\n",
]


@settings(max_examples=40)
@given(st.lists(st.tuples(st.integers(0, 6), st.sampled_from(["", *PARTS])), min_size=4))
def test_a_cache_never_changes_the_hits(edits):
    cache, parts = CheckCache(), [""] * 7
    for place, part in edits:
        parts[place] = part
        source = "".join(parts)
        assert hits(source, cache) == hits(source)


def test_only_the_edited_function_is_analysed_again():
    source = "".join(f"def f{n}(x):\n    return eval(x) + {n}\n" for n in range(20))
    cache = CheckCache()
    hits(source, cache)
    before = [facts for facts, _ in cache.found.values()]
    edited = source.replace("def f3(x):\n", "def f3(x):\n    x.go()\n")
    assert hits(edited, cache) == hits(edited)
    assert sum(all(facts is not it for it in before) for facts, _ in cache.found.values()) == 1


def test_a_changed_import_reaches_an_unchanged_function():
    cache, function = CheckCache(), "def go(x):\n    run(x)\n"
    assert hits("from jobs import run\n" + function, cache) == []
    (hit,) = hits("from os import system as run\n" + function, cache)
    assert (hit.rule, hit.line) == ("shell-injection", 3)


def test_checks_of_the_whole_file_can_be_left_out():
    source = "def _old(x):\n    eval(x)\ndef new():\n    return 1\n"
    own = hits(source, whole_file=False)
    assert [hit.rule for hit in own] == ["code-injection"]
    assert [hit.rule for hit in hits(source)] == ["unused-private", "code-injection"]
