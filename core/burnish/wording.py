"""Counts and users' text, as a message or a report puts them."""


def counted(number: int, noun: str) -> str:
    """Such as `1 file` and `1,200 files`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def printable(text: str) -> str:
    """Text with its control characters and undecodable bytes spelled out."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
