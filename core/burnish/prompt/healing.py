"""Token healing.

The cursor usually cuts a token: `pri` of `print`. A model that is shown the stump continues
badly, so the stump is taken off the prompt and the sample is made to start with it.
"""

from burnish.prompt.vocabulary import Vocabulary

_MAX_TOKENS_TAKEN = 4


def heal(text: str, vocabulary: Vocabulary, *, word_follows: bool) -> tuple[list[int], bytes]:
    """Tokenise text up to its last sure token boundary, and give the bytes past that.

    With `word_follows`, the text's trailing spaces are taken as complete.
    """
    if word_follows:
        *tokens, last = vocabulary.encode(text + "x")
        return tokens, vocabulary.piece(last)[:-1]
    tokens = vocabulary.encode(text)
    for start in range(max(0, len(tokens) - _MAX_TOKENS_TAKEN), len(tokens)):
        stump = vocabulary.decode(tokens[start:])
        if any(vocabulary.pieces[token] != stump for token in vocabulary.starting_with(stump)):
            return tokens[:start], stump
    return tokens, b""


def tokens_that_restore(stump: bytes, vocabulary: Vocabulary, *, word_follows: bool) -> list[int]:
    """The tokens that may come next while the sample still owes `stump`."""
    allowed = vocabulary.starting_with(stump)
    if word_follows:
        size = len(stump)
        allowed = [t for t in allowed if not vocabulary.pieces[t][size : size + 1].isspace()]
    # Of the tokens that give only a part of it, take just those that the tokenizer itself would.
    text = stump.decode(errors="ignore")
    firsts = {token for ending in ("", "x") for token in vocabulary.encode(text + ending)[:1]}
    firsts.update(t for t in vocabulary.starting_with(stump[:1])[:1] if not text.isascii())
    parts = {token for token in firsts if stump.startswith(vocabulary.pieces[token])}
    return sorted(parts.union(allowed)) or vocabulary.starting_with(stump[:1])[:1]
