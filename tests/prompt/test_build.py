from dataclasses import replace
from pathlib import Path

import pytest
import rich.table
from hypothesis import given, settings
from hypothesis import strategies as st

from burnish.prompt.build import build_prompt
from burnish.prompt.context import Context, Piece
from burnish.prompt.sample import Sample, tokens_for
from burnish.prompt.window import with_held_window
from burnish_server.inference.slots import shared_length
from burnish_server.inference.vocabulary import LlamaVocabulary

pytestmark = pytest.mark.model

LONG_FILE = Path(rich.table.__file__).read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def plain(smollm):
    return LlamaVocabulary.load(smollm.gguf)


@pytest.fixture(scope="module")
def fill_in(tiny_qwen_gguf):
    return LlamaVocabulary.load(tiny_qwen_gguf)


@pytest.fixture(scope="module", params=["plain", "fill_in"])
def vocabulary(request):
    return request.getfixturevalue(request.param)


def at(source, **fields):
    return Context("src/app.py", *source.split("¦"), **fields)


def spelled(prompt, vocabulary):
    names = {token: name.encode() for name, token in vocabulary.special.items()}
    parts = (names.get(token) or vocabulary.pieces[token] for token in prompt.tokens)
    return (b"".join(parts) + prompt.typed).decode()


def test_the_fill_in_layout_is_qwens_with_the_typed_line_last(fill_in):
    context = at("a = 1\nprint(a¦)\nb = 2\n", pieces=(Piece("lib.py", "def f(): ..."),))
    assert spelled(build_prompt(context, fill_in, 384), fill_in) == (
        "<|repo_name|>project\n<|file_sep|>lib.py\ndef f(): ...\n<|file_sep|>app.py\n"
        "<|fim_prefix|>a = 1\n<|fim_suffix|>\nb = 2\n<|fim_middle|>print(a"
    )


def test_without_fill_in_tokens_the_prompt_ends_at_the_cursor(plain):
    prompt = build_prompt(at('s = "😀é¦"\nb = 2\n'), plain, 384)
    assert spelled(prompt, plain) == '# app.py\ns = "😀é'


def test_the_name_of_a_control_token_is_plain_text(vocabulary):
    prompt = build_prompt(at('a = "<|endoftext|><|fim_pad|>"\nb = ¦'), vocabulary, 384)
    assert b"<|endoftext|><|fim_pad|>" in vocabulary.decode(prompt.tokens)


def test_a_cut_word_is_taken_off_and_must_be_written_again(plain):
    prompt = build_prompt(at("x = 1\npri¦"), plain, 384)
    allowed = {plain.pieces[token] for token in Sample(prompt, plain).allowed()}
    assert prompt.typed == b"pri"
    assert b"print" in allowed
    assert all(piece.startswith(b"pri") or b"pri".startswith(piece) for piece in allowed)


@settings(max_examples=60)
@given(
    st.text(st.sampled_from("ab_.(\"' \t\n😀é漢1"), max_size=12), st.randoms(use_true_random=False)
)
def test_any_allowed_tokens_restore_the_typed_text(vocabulary, typed, chance):
    prompt = build_prompt(at(f"x = 1\n{typed}¦"), vocabulary, 384)
    sample = Sample(prompt, vocabulary)
    while (allowed := sample.allowed()) is not None:
        sample.push(chance.choice(allowed))
    assert typed.encode() in vocabulary.decode([*prompt.tokens, *sample.tokens])


@settings(max_examples=40)
@given(st.integers(0, len(LONG_FILE)), st.sampled_from([128, 384, 1024]))
def test_a_prompt_fits_its_budget_and_its_context_gives_it_again(vocabulary, offset, budget):
    pieces = (Piece("a.py", "def f(): ..."), Piece("b.py", LONG_FILE))
    context = Context("t.py", LONG_FILE[:offset], LONG_FILE[offset:], pieces)
    prompt = build_prompt(context, vocabulary, budget)
    assert 0 < len(prompt.tokens) <= budget
    assert prompt.context.pieces == pieces[:1]
    assert build_prompt(prompt.context, vocabulary, 4096) == prompt


def test_one_huge_line_still_fits(vocabulary):
    context = Context("t.py", "x = [" + "1, " * 50_000, "2, " * 50_000)
    assert 100 < len(build_prompt(context, vocabulary, 384).tokens) <= 384


def test_typing_only_appends_even_across_lines_and_closed_brackets(vocabulary):
    offset = LONG_FILE.index("\n", 20_000)
    context = Context("t.py", LONG_FILE[:offset] + "\n", LONG_FILE[offset:])
    last, typed = build_prompt(context, vocabulary, 512), "    total = f(a)\n    return total"
    for count in range(1, len(typed)):
        closer = ")" * (typed[:count].count("(") - typed[:count].count(")"))
        later = replace(
            context, prefix=context.prefix + typed[:count], suffix=closer + context.suffix
        )
        prompt = build_prompt(with_held_window(last.context, later), vocabulary, 512)
        assert len(prompt.tokens) - shared_length(last.tokens, prompt.tokens) <= 4
        last = prompt


def test_a_held_window_follows_an_edit_above_it_but_not_a_far_jump(plain):
    context = Context("t.py", LONG_FILE[:20_000], LONG_FILE[20_000:])
    first = build_prompt(context, plain, 384)
    shifted = with_held_window(
        first.context, replace(context, prefix="import a\n" + context.prefix)
    )
    assert build_prompt(shifted, plain, 384).tokens == first.tokens
    assert with_held_window(first.context, Context("t.py", LONG_FILE[:900], "")) is None


def test_a_held_window_shows_the_suffix_that_a_move_uncovers(fill_in):
    first = build_prompt(at("a = 1\nb = 2\nc = 3\n¦"), fill_in, 384)
    held = with_held_window(first.context, at("a = 1\nb = 2\nc = 3\n¦\nd = 4\n"))
    assert "<|fim_suffix|>\nd = 4\n" in spelled(build_prompt(held, fill_in, 384), fill_in)


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("pri¦", "nt(x)"),
        ("print(¦)", "len(xs)"),
        ('open("¦")', "a.txt"),
        ("def f():\n    ¦\n", "a = 1\n    return a"),
    ],
)
def test_kept_text_becomes_the_sample_that_would_give_it(vocabulary, source, text):
    prompt = build_prompt(at(source), vocabulary, 384)
    sample = Sample(prompt, vocabulary)
    for token in tokens_for(prompt, vocabulary, text):
        assert token in (sample.allowed() or [token])
        sample.push(token)
    assert (sample.done, sample.fitted()) == (True, text)


def test_a_fill_in_model_is_taught_to_end_where_the_suffix_begins(fill_in):
    prompt = build_prompt(at("total = ¦ + tax\n"), fill_in, 384)
    *written, last = tokens_for(prompt, fill_in, "price")
    assert (fill_in.decode(written), last) == (b" price", fill_in.end)
