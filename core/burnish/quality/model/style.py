"""What a project's ruff settings ask of the code that an edit writes."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Style:
    """A field that is None was not set, so the file's own habit counts.

    `target` is the oldest Python that must run the code. `unfixable` and `unsafe` hold rule ids.
    """

    line_length: int | None = None
    quote: str | None = None
    target: tuple[int, int] | None = None
    unfixable: frozenset[str] = frozenset()
    unsafe: frozenset[str] = frozenset()
