"""How each family of models wants its prompt laid out. The text being typed always comes last."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from burnish.prompt.context import Piece
from burnish.prompt.vocabulary import Vocabulary


@dataclass(frozen=True)
class Parts:
    """The file reads `prefix + middle`, the cursor, then `suffix`. An empty name is left out."""

    name: str
    prefix: str
    middle: str
    suffix: str
    pieces: Sequence[Piece] = ()


# A control token's name, or none, and the text that follows it.
Segments = Iterator[tuple[str, str]]


@dataclass(frozen=True)
class Format:
    """It fits a model that has all the `markers` and, where others have them too, is `named` so."""

    markers: tuple[str, ...]
    segments: Callable[[Parts], Segments]
    named: str = ""

    @property
    def reads_suffix(self) -> bool:
        """Whether the model is shown the code after the cursor."""
        return bool(self.markers)

    def lay_out(self, parts: Parts, vocabulary: Vocabulary) -> tuple[list[int], str]:
        """The prompt's leading tokens, and the text that follows them."""
        *leading, (last_marker, last_text) = self.segments(parts)
        tokens = list(vocabulary.opening)
        for marker, text in [*leading, (last_marker, "")]:
            tokens += [vocabulary.special[marker]] if marker else []
            tokens += vocabulary.encode(text) if text else []
        return tokens, last_text


_BARRED = ("<|fim_prefix|>", "<|fim_suffix|>", "<|fim_middle|>")
_PLAIN = ("<fim_prefix>", "<fim_suffix>", "<fim_middle>")
_DEEPSEEK = ("<｜fim▁begin｜>", "<｜fim▁hole｜>", "<｜fim▁end｜>")


def _fill_in(markers: Sequence[str], parts: Parts, above: str = "") -> Segments:
    yield from zip(markers, (above + parts.prefix, parts.suffix, parts.middle), strict=True)


def _file(piece: Piece) -> str:
    return f"{piece.path}\n{piece.text.rstrip()}\n"


def _commented(parts: Parts) -> str:
    others = "".join(f"# {_file(piece)}\n" for piece in parts.pieces)
    return others + (f"# {parts.name}\n" if parts.name else "")


def _qwen(parts: Parts) -> Segments:
    if parts.pieces:
        yield "<|repo_name|>", "project\n"
        yield from (("<|file_sep|>", _file(piece)) for piece in parts.pieces)
        yield "<|file_sep|>", f"{parts.name}\n"
    yield from _fill_in(_BARRED, parts)


def _codegemma(parts: Parts) -> Segments:
    for piece in parts.pieces:
        yield "", _file(piece)
        yield "<|file_separator|>", ""
    yield "", f"{parts.name}\n" if parts.pieces else ""
    yield from _fill_in(_BARRED, parts)


def _starcoder2(parts: Parts) -> Segments:
    if parts.pieces:
        yield "<repo_name>", "project"
        yield from (("<file_sep>", _file(piece)) for piece in parts.pieces)
        yield "<file_sep>", ""
    yield from _fill_in(_PLAIN, parts, f"{parts.name}\n" if parts.pieces else "")


def _mellum(parts: Parts) -> Segments:
    yield from (("<filename>", _file(piece)) for piece in parts.pieces)
    yield "<filename>", f"{parts.name or 'main.py'}\n"
    yield "<fim_suffix>", parts.suffix
    yield "<fim_prefix>", parts.prefix
    yield "<fim_middle>", parts.middle


def _codestral(parts: Parts) -> Segments:
    """Its tokenizer puts a space before the prefix, and none before the suffix."""
    yield "[SUFFIX]", parts.suffix
    yield "[PREFIX]", f" {_commented(parts)}{parts.prefix}{parts.middle}"


def _one_file(markers: Sequence[str], parts: Parts) -> Segments:
    yield from _fill_in(markers, parts, _commented(parts))


def _left_to_right(parts: Parts) -> Segments:
    yield "", _commented(parts) + parts.prefix + parts.middle


FORMATS = (
    Format((*_BARRED, "<|repo_name|>", "<|file_sep|>"), _qwen),
    Format((*_BARRED, "<|file_separator|>"), _codegemma),
    Format((*_PLAIN, "<filename>"), _mellum, named="mellum"),
    Format((*_PLAIN, "<repo_name>", "<file_sep>"), _starcoder2),
    Format(("[SUFFIX]", "[PREFIX]"), _codestral, named="codestral"),
    Format(_DEEPSEEK, partial(_one_file, _DEEPSEEK)),
    Format(_BARRED, partial(_one_file, _BARRED)),  # Granite 4
    Format(_PLAIN, partial(_one_file, _PLAIN)),  # Granite Code, Granite 3, StarCoder
    Format((), _left_to_right),
)
MARKERS = tuple(dict.fromkeys(marker for it in FORMATS for marker in it.markers))


def format_for(vocabulary: Vocabulary) -> Format:
    """The first format that fits the model."""
    has = vocabulary.special.keys()
    return next(it for it in FORMATS if it.named in vocabulary.name and has >= set(it.markers))
