"""Suppression comments. The linter reports these, once it knows what each one hides."""

from burnish.quality.model.rule import Rule

UNUSED_SUPPRESSION = Rule(
    "unused-suppression",
    "maintainability",
    "info",
    1164,
    what="suppression that is misspelt or silences nothing",
    why="A misspelt one does not do what its writer meant, and one that is left over will hide "
    "the next real finding.",
    bad="def double(number):\n    return number * 2  # burnish: ignore[code-injection]\n",
    good="def double(number):\n    return number * 2\n",
    needs_whole="function",
)
