"""The manual is current, and its pages can be reached."""

import re

from scripts.settings_page import PAGE, ROOT, refreshed

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def prose(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text("utf-8"))


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.+)", prose(page))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def links(page):
    text = re.sub(r"`[^`\n]*`", "", prose(page))
    for path, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", text):
        yield (page.parent / path).resolve() if path else page, anchor


def test_the_tables_of_settings_are_current():
    page = PAGE.read_text("utf-8")
    assert page == refreshed(page), "run `make docs`"
    assert "`13`" not in refreshed(page.replace("| `12` |", "| `13` |"))


def test_each_environment_variable_is_described():
    files = [f for top in ("core", "server", "lsp", "trainer") for f in (ROOT / top).rglob("*.py")]
    read = {name for f in files for name in re.findall(r'"(BURNISH_\w+)"', f.read_text("utf-8"))}
    assert read == set(re.findall(r"(?m)^\| `(BURNISH_\w+)`", PAGE.read_text("utf-8")))


def test_each_link_leads_to_a_file_and_a_heading():
    found = {(page.name, *link) for page in PAGES for link in links(page)}
    headings = {file: anchors(file) for file in {file for _, file, anchor in found if anchor}}
    broken = [(name, file.name) for name, file, _ in found if not file.exists()]
    broken += [(name, mark) for name, file, mark in found if mark and mark not in headings[file]]
    assert broken == []


def test_the_readme_lists_each_page():
    assert set(PAGES[1:]) - {file for file, _ in links(PAGES[0])} == set()
