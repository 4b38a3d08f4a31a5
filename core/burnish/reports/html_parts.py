"""The pieces that the HTML reports share."""

from collections.abc import Iterable
from html import escape
from importlib.resources import files

from burnish.reports.page_head import PAGE_HEAD
from burnish.reports.summary import FAIR, GOOD
from burnish.wording import printable

# The lowest score of each band, its class in the style sheet, and its words in the legend.
BANDS = (
    (100, "clean", "100"),
    (GOOD, "good", f"{GOOD} to 99"),
    (FAIR, "fair", f"{FAIR} to {GOOD - 1}"),
    (50, "weak", f"50 to {FAIR - 1}"),
    (0, "poor", "under 50"),
)


def page(title: str, parts: Iterable[str]) -> str:
    """In ASCII, so that it is right whatever encoding it is saved in."""
    style = files(__package__).joinpath("report.css").read_text("utf-8")
    head = f"{PAGE_HEAD}<title>{text(title)}</title>\n<style>\n{style}</style>\n</head>\n<body>"
    whole = "\n".join([head, *parts, "</body>\n</html>\n"])
    return whole.encode("ascii", "xmlcharrefreplace").decode()


def section(title: str, parts: Iterable[str]) -> list[str]:
    """Nothing, if it has no parts."""
    body = list(parts)
    return [f"<h2>{text(title)}</h2>", *body] if body else []


def table_row(*cells: str) -> str:
    """The cells are markup."""
    return "".join(["<tr><td>", "</td><td>".join(cells), "</td></tr>\n"])


def badge(score: int | None) -> str:
    """A score on the colour of its band."""
    return f'<span class="badge {band(score)}">{"?" if score is None else score}</span>'


def band(score: int | None) -> str:
    """The class that colours a score."""
    return "unjudged" if score is None else next(b for lowest, b, _ in BANDS if score >= lowest)


def text(words: str) -> str:
    """Anyone's text, as markup that shows it."""
    return escape(printable(words))
