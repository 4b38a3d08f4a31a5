import pytest

from burnish.quality.rules.registry import RULES
from tests.rules.snippets import check

each_rule = pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.id)


@each_rule
def test_bad_example_breaks_its_rule(rule):
    assert rule.id in check(rule.bad)


@each_rule
def test_good_example_breaks_no_rule(rule):
    assert check(rule.good) == set()
