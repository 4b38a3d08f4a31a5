"""An analyzer that would take too much is stopped, and its file is not judged."""

from dataclasses import replace
from itertools import count

import pytest

from bench.cost import text_of
from burnish.quality import score
from burnish.quality.linter import pipeline
from burnish.quality.semantic import site
from burnish.quality.syntax import budget
from burnish.quality.tools import process
from burnish.reading import MEGABYTE
from tests.quality.test_analyzers import FOUND, WEAK, rules


def assert_stopped(text, words):
    report = score(text)
    assert (report.score, report.transient) == (None, False)
    assert words in report.error
    assert rules(WEAK) == FOUND


@pytest.mark.slow
def test_ty_is_stopped_at_its_limit_of_memory():
    assert_stopped(text_of("loops", 50_000), "the analyzer ty took too much memory")


def test_ruff_is_stopped_at_its_limit_of_memory(monkeypatch):
    small = replace(pipeline.RUFF, name="small ruff", max_memory=100 * MEGABYTE)
    monkeypatch.setattr(pipeline, "RUFF", small)
    assert_stopped(text_of("commented", 390_000), "ruff took too much memory")


@pytest.mark.slow
def test_ty_is_stopped_when_its_time_is_up(monkeypatch):
    monkeypatch.setattr(process, "seconds_for", lambda text: 0.1 if len(text) > 1000 else 60)
    assert_stopped(text_of("rebinding", 60_000), "the analyzer ty took too much time")


def test_an_answer_that_is_too_large_is_not_read(monkeypatch):
    rules(WEAK)
    monkeypatch.setattr(process, "MAX_ANSWER", 100_000)
    assert_stopped(text_of("imports", 20_000), "took too much memory")


def test_burnishs_own_checks_are_stopped_at_their_limit_of_memory(monkeypatch):
    monkeypatch.setattr(budget, "_memory", count(0, 100 * MEGABYTE).__next__)
    assert_stopped(text_of("ordinary", 110_000), "the analysis took too much memory")


def test_burnishs_own_checks_are_stopped_when_their_time_is_up(monkeypatch):
    monkeypatch.setattr(budget, "seconds_for", lambda text, _: 0 if len(text) > 1000 else 60)
    assert_stopped(text_of("ordinary", 10_000), "the analysis took too much time")


@pytest.mark.slow
@pytest.mark.parametrize("shape", ["undefined", "one-line", "parameters"])
def test_placing_a_finding_in_a_long_list_looks_at_few_of_its_items(monkeypatch, shape):
    looks, spans = [], site._spans
    monkeypatch.setattr(site, "_spans", lambda *it: looks.append(1) or spans(*it))
    found = len(score(text_of(shape, 20_000)).findings)
    assert 1000 < found <= len(looks) < 20 * found


@pytest.mark.parametrize("text", ["1\n" * 10**6, f"x = [{'a,' * 10**6}]"], ids=["lines", "list"])
def test_a_text_with_too_many_tokens_is_not_parsed(text):
    assert_stopped(text, "750,000 tokens")
