"""The window grows in pauses, and no request waits for that."""

from itertools import count
from pathlib import Path

import pytest
import rich.table

from burnish.prompt.context import Context
from burnish_server.inference.engine import Cancelled, Engine
from burnish_server.inference.tuning import MIN_BUDGET
from burnish_server.suggest import suggester as module
from burnish_server.suggest.suggester import THRIFTY_BUDGET, Question, Suggester

TEXT = Path(rich.table.__file__).read_text(encoding="utf-8")
LINE_END = TEXT.index("\n", 30_000)


@pytest.fixture
def suggester(tiny_qwen_gguf, monkeypatch):
    monkeypatch.setattr(module, "on_battery", lambda: False)
    with Engine(tiny_qwen_gguf) as engine:
        yield Suggester(engine)


def at(typed="", above=TEXT[:LINE_END]):
    return Question(Context("t.py", above + typed, TEXT[LINE_END:]), guard=False)


def ask(suggester, question):
    """The tokens in the prompt, and how many of them the request had to read."""
    before = suggester.engine.tokens_read
    suggester.answer(question)
    read = suggester.engine.tokens_read - before
    return len(suggester.windows.prompt_for(question.context).tokens), read


def test_a_pause_lengthens_the_window_and_the_next_key_reads_little(suggester):
    assert max(ask(suggester, at())) <= MIN_BUDGET
    suggester.read_on(at())
    size, read = ask(suggester, at("\nx"))
    assert (size > 2000, read < 10) == (True, True)


def test_reading_that_keys_interrupt_goes_on_where_it_was(suggester):
    engine, typed = suggester.engine, "\n"
    while ask(suggester, at(typed))[0] < 2000:
        engine.is_cancelled = lambda batches=count(): next(batches) >= 20  # noqa: B008
        try:
            suggester.read_on(at(typed))
        except Cancelled:
            typed += "x"
        engine.is_cancelled = lambda: False
        assert engine.tokens_read < 3600
    assert len(typed) > 5


def test_an_edit_at_the_top_of_a_long_window_is_answered_from_a_short_one(suggester):
    ask(suggester, at())
    suggester.read_on(at())
    edit = suggester.windows.prompt_for(at().context).context.window.start + 400
    assert max(ask(suggester, at(above=TEXT[:edit] + "#" + TEXT[edit:LINE_END]))) <= MIN_BUDGET


@pytest.mark.parametrize("on_battery", [True, False])
def test_less_is_read_on_battery_and_where_nothing_was_typed(suggester, monkeypatch, on_battery):
    monkeypatch.setattr(module, "on_battery", lambda: on_battery)
    if on_battery:
        ask(suggester, at())
    suggester.read_on(at())
    assert MIN_BUDGET < ask(suggester, at("\n"))[0] <= THRIFTY_BUDGET
