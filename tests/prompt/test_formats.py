"""Each family's layout, as its makers document it."""

import pytest

from burnish.prompt.build import build_prompt
from burnish.prompt.context import Context, Piece
from burnish_server.endpoint.vocabulary import TextVocabulary

PLAIN = "<fim_prefix> <fim_suffix> <fim_middle> <filename>"
BARRED = "<|fim_prefix|> <|fim_suffix|> <|fim_middle|>"
CONTEXT = Context("app.py", "a = 1\nb =", "\nc = 3\n", (Piece("lib.py", "K = 2"),))
COMMENTED = "# lib.py\nK = 2\n\n# app.py\na = 1\n"


@pytest.mark.parametrize(
    ("name", "markers", "expected"),
    [
        (
            "StarCoder2",
            f"{PLAIN} <repo_name> <file_sep>",
            "<repo_name>project<file_sep>lib.py\nK = 2\n"
            "<file_sep><fim_prefix>app.py\na = 1\n<fim_suffix>\nc = 3\n<fim_middle>b =",
        ),
        (
            "deepseek-coder",
            "<｜fim▁begin｜> <｜fim▁hole｜> <｜fim▁end｜>",
            f"<｜fim▁begin｜>{COMMENTED}<｜fim▁hole｜>\nc = 3\n<｜fim▁end｜>b =",
        ),
        ("granite-code", PLAIN, f"<fim_prefix>{COMMENTED}<fim_suffix>\nc = 3\n<fim_middle>b ="),
        ("granite-4", BARRED, f"<|fim_prefix|>{COMMENTED}<|fim_suffix|>\nc = 3\n<|fim_middle|>b ="),
        (
            "codegemma",
            f"{BARRED} <|file_separator|>",
            "lib.py\nK = 2\n<|file_separator|>app.py\n"
            "<|fim_prefix|>a = 1\n<|fim_suffix|>\nc = 3\n<|fim_middle|>b =",
        ),
        ("Codestral-22B", "[PREFIX] [SUFFIX]", f"[SUFFIX]\nc = 3\n[PREFIX] {COMMENTED}b ="),
        (
            "Mellum-4b",
            PLAIN,
            "<filename>lib.py\nK = 2\n<filename>app.py\n"
            "<fim_suffix>\nc = 3\n<fim_prefix>a = 1\n<fim_middle>b =",
        ),
        # These have some of the tokens, and were never taught to fill in.
        ("Mistral-Nemo", "[PREFIX] [SUFFIX]", f"{COMMENTED}b ="),
        ("SmolLM2", "<repo_name> <file_sep> <filename>", f"{COMMENTED}b ="),
    ],
)
def test_the_layout_of_a_family(name, markers, expected):
    vocabulary = TextVocabulary(name, markers.split())
    prompt = build_prompt(CONTEXT, vocabulary, 384)
    assert (vocabulary.spell(prompt.tokens) + prompt.typed).decode() == expected
