from collections import Counter

import pytest

from burnish.quality import score
from burnish.quality.model.rule import Rule
from burnish.quality.rules.catalogue import all_rules, defined, find_rule
from tests.rules.cases import shown


@pytest.mark.parametrize("rule", all_rules().values(), ids=lambda rule: rule.id)
def test_the_bad_example_shows_the_rule_and_the_good_one_outscores_it(rule, snapshot):
    bad, good = score(rule.bad), score(rule.good)
    assert rule.id in {finding.rule for finding in bad.findings}
    assert shown(rule.bad, bad.findings) == snapshot
    assert good.findings == []
    assert good.score > bad.score


def test_no_id_or_code_belongs_to_two_rules():
    names = Counter(name for rule in defined(Rule) for name in {rule.id, *rule.codes})
    assert [name for name, count in names.items() if count > 1] == []


def test_a_rule_overlaps_one_that_exists_and_overlaps_no_other():
    assert {all_rules()[it.overlaps].overlaps for it in defined(Rule) if it.overlaps} == {None}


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
