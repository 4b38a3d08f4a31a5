import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from burnish.quality.manual import pages
from burnish.quality.rules.catalogue import all_rules

DOCS = Path(__file__).parents[2] / "docs"


def burnish_rules(*arguments):
    command = [sys.executable, "-m", "burnish", "rules", *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_the_rule_pages_are_current():
    stale = [name for name, text in pages().items() if (DOCS / name).read_text("utf-8") != text]
    assert stale == [], "run `python -m burnish.quality.manual docs`"


def test_the_coverage_tables_name_only_rules_that_exist():
    rows = re.findall(r"^\|.*\|([^|]*)\|$", (DOCS / "coverage.md").read_text("utf-8"), re.M)
    named = {name for row in rows if "None" not in row for name in re.findall(r"`(.*?)`", row)}
    assert len(named) > 50
    assert named - set(all_rules()) == set()


@pytest.mark.slow
def test_the_command_lists_every_rule():
    assert set(all_rules()) <= set(burnish_rules().stdout.split())
    assert [rule["id"] for rule in json.loads(burnish_rules("--json").stdout)] == list(all_rules())


@pytest.mark.slow
def test_the_command_explains_a_rule_by_its_code():
    rule, text = all_rules()["mutable-default"], burnish_rules("B006").stdout
    assert all(part in text for part in (rule.id, rule.why, rule.bad, rule.good, "CWE-665"))


def test_a_misspelt_rule_is_refused_with_the_nearest():
    done = burnish_rules("mutable-defualt")
    assert (done.returncode, done.stdout) == (2, "")
    assert "Did you mean mutable-default" in done.stderr
