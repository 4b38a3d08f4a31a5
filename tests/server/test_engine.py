from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from burnish.prompt.build import build_prompt
from burnish.prompt.context import Context, Piece
from burnish_server.inference import tuning
from burnish_server.inference.engine import Cancelled, Engine
from burnish_server.inference.model import LoadedModel
from burnish_server.suggest.generate import generate
from burnish_server.suggest.windows import Windows
from tests.random_model import make_random_hybrid

pytestmark = pytest.mark.model


@pytest.fixture
def engine(tiny_qwen_gguf):
    with Engine(tiny_qwen_gguf) as loaded:
        yield loaded


def cost(engine, tokens):
    before = engine.tokens_read
    engine.predict(tokens)
    return engine.tokens_read - before


def test_only_new_tokens_are_read_across_several_files(engine):
    files = [list(range(start, start + 200)) for start in (0, 300, 600)]
    assert [cost(engine, tokens) for tokens in files] == [200] * 3
    assert [cost(engine, [*tokens, 7, 8]) for tokens in files] == [2] * 3
    assert [cost(engine, tokens) for tokens in files] == [0] * 3


@pytest.fixture(scope="module")
def hybrid_gguf(tiny_qwen):
    return make_random_hybrid(tiny_qwen, tiny_qwen.with_name("hybrid.gguf"))


def test_a_hybrid_model_does_not_read_its_window_again_when_a_guess_was_wrong(hybrid_gguf):
    with Engine(hybrid_gguf) as engine:
        tokens = list(range(700))
        for typed in range(1000, 1030):
            for guessed in range(12):
                engine.predict([*tokens, *range(900, 900 + guessed)])
            tokens.append(typed)
            assert cost(engine, tokens) <= 10
        resumed = engine.predict(tokens)
        engine.use_adapter(None)
        assert np.abs(resumed - engine.predict(tokens)).max() < 0.02


@pytest.mark.parametrize("is_hybrid", [False, True])
@settings(max_examples=8)
@given(st.lists(st.tuples(st.integers(0, 4), st.integers(1, 200), st.integers(0, 70)), max_size=9))
def test_caches_never_change_a_prediction(tiny_qwen_gguf, hybrid_gguf, is_hybrid, requests):
    gguf = hybrid_gguf if is_hybrid else tiny_qwen_gguf
    with Engine(gguf) as warm, Engine(gguf) as cold:
        for file, shared, own in requests:
            tokens = [*range(file * 100, file * 100 + shared), *range(900, 900 + own)]
            cold.use_adapter(None)
            assert (
                np.abs(warm.predict(tokens, lambda: [900, 901]) - cold.predict(tokens)).max() < 0.02
            )


def test_cancelling_takes_one_batch_and_keeps_what_was_read(engine):
    engine.is_cancelled = lambda: engine.tokens_read > 0
    with pytest.raises(Cancelled):
        engine.predict(range(1000))
    assert engine.tokens_read == engine.tuning.options.batch
    engine.is_cancelled = lambda: False
    assert cost(engine, range(1000)) == 1000 - engine.tuning.options.batch


def test_the_window_moves_ahead_of_the_typing(engine):
    windows, text = Windows(engine), ""
    for number in range(120):
        text += f"value_{number} = compute({number})\n"
        context = Context("a.py", text, "")
        assert cost(engine, windows.prompt_for(context).tokens) < 25
        windows.read_on(context, "", engine.tuning.budget)
    assert windows.prompt_for(context).context.window.start > 0


def test_a_held_window_keeps_its_pieces_from_another_file_of_the_same_name(engine):
    windows, bare = Windows(engine), Context("main.py", "x = ", "")
    mine = replace(bare, pieces=(Piece("lib.py", "def f(): ..."),))
    for one, other in (("", ""), ("mine", "yours")):
        assert windows.prompt_for(mine, one).context.pieces == mine.pieces
        assert windows.prompt_for(bare, other).context.pieces == ()
    assert windows.prompt_for(bare, "mine").context.pieces == mine.pieces


def test_new_pieces_are_read_in_a_pause_and_not_while_the_user_waits(engine):
    windows, before = Windows(engine), Context("main.py", "x = ", "")
    after = replace(before, pieces=(Piece("main.py", "x = old(1)"),))
    engine.predict(windows.prompt_for(before, "mine").tokens)
    assert windows.prompt_for(after, "mine").context.pieces == ()
    windows.read_on(after, "mine", engine.tuning.budget)
    prompt = windows.prompt_for(after, "mine")
    assert (prompt.context.pieces, cost(engine, prompt.tokens)) == (after.pieces, 1)


def test_drafts_give_the_same_text_in_fewer_steps(smollm):
    line = "result = client.fetch(address, retries=3, verbose=False)\n"
    context = Context("a.py", f"{line}print(result)\n{line}print(result)\nresult = ", "")
    with Engine(smollm.gguf) as engine:
        prompt, runs = build_prompt(context, engine.vocabulary, 384), []
        for draft in (0, 3):
            engine.use_adapter(None)
            engine.tuning, batches = replace(engine.tuning, draft=draft), []
            engine.is_cancelled = lambda batches=batches: batches.append(1)
            runs.append((generate(engine, prompt).text, len(batches)))
    assert runs[0][0] == runs[1][0] == line[9:-1]
    assert runs[1][1] < runs[0][1] / 2


def test_tuning_keeps_a_clear_win_and_sizes_the_context_by_speed(tiny_qwen_gguf, monkeypatch):
    def tuned_for(seconds, draft):
        def scripted(_model, options):
            return tuning.Timing(seconds, 0.02 if options.flash_attention else 0.005, draft)

        monkeypatch.setattr(tuning, "time_options", scripted)
        with LoadedModel(tiny_qwen_gguf) as model:
            return tuning.measure(model)

    fast, slow = tuned_for(0.2, 0.006), tuned_for(2.0, 0.04)
    assert (fast.options.flash_attention, fast.options.batch) == (False, 64)
    assert (fast.budget, slow.budget) == (1920, tuning.MIN_BUDGET)
    assert (fast.draft, slow.draft) == (tuning.DRAFT_TOKENS, 0)
