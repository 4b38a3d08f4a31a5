from collections import Counter

import pytest

from burnish.quality import score
from burnish.quality.rules import RULES as OUTSIDE_RULES
from burnish.quality.rules.catalogue import all_rules, find_rule
from burnish.quality.rules.registry import RULES as OWN_RULES


@pytest.mark.parametrize("rule", all_rules().values(), ids=lambda rule: rule.id)
def test_the_bad_example_shows_the_rule_and_the_good_one_outscores_it(rule):
    bad, good = score(rule.bad), score(rule.good)
    assert rule.id in {finding.rule for finding in bad.findings}
    assert good.findings == []
    assert good.score > bad.score


def test_no_id_or_code_belongs_to_two_rules():
    names = Counter(name for rule in OWN_RULES + OUTSIDE_RULES for name in {rule.id, *rule.codes})
    assert [name for name, count in names.items() if count > 1] == []


@pytest.mark.parametrize(
    ("name", "rule"),
    [
        ("S307", "code-injection"),
        ("b307", "code-injection"),
        ("B006", "mutable-default"),
        ("missing-argument", "wrong-arguments"),
        ("Unused-Import", "unused-import"),
    ],
)
def test_a_rule_is_found_by_any_of_its_names(name, rule):
    assert find_rule(name).id == rule
