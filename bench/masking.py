"""How many secrets are masked, and how much ordinary code is.

python -m bench.masking [SHAPES.toml ...] [--code FOLDER] [--show]

A file of shapes has `[[shape]]` tables with `code` and the `secret` in it. FOLDER holds code that
has next to no secrets: by default the standard library, without its tests.
"""

import argparse
import io
import sysconfig
import tokenize
import tomllib
import warnings
from pathlib import Path

import burnish
from burnish.feedback.record import Record
from burnish.feedback.redaction import redact


def stored(code):
    return redact(Record("id", 0, "a.py", code, "", "", "unseen", None)).prefix


def is_masked(code, secret):
    """Not if any four characters in a row are left of it."""
    start = code.index(secret)
    left = stored(code)[start : start + len(secret)]
    return not any(left[at : at + 4] == secret[at : at + 4] for at in range(len(secret) - 3))


def shapes(file, show):
    listed = tomllib.loads(file.read_text("utf-8"))["shape"]
    missed = [shape for shape in listed if not is_masked(**shape)]
    found = sum(
        any(it.rule == "hardcoded-secret" for it in burnish.score(shape["code"]).findings)
        for shape in listed
    )
    print(f"{file.name}: {len(listed) - len(missed)} of {len(listed)} masked; {found} are findings")
    for shape in missed if show else ():
        print(shape["code"])


def literals(text):
    """Each string's token, with its offsets."""
    starts = [0]
    for line in io.StringIO(text):
        starts.append(starts[-1] + len(line))
    for token in tokenize.generate_tokens(io.StringIO(text).readline):
        if tokenize.tok_name[token.type] in ("STRING", "FSTRING_MIDDLE"):
            start = starts[token.start[0] - 1] + token.start[1]
            yield token, start, start + len(token.string)


def ordinary_code(folder, left_out, show):
    total = touched = 0
    for file in sorted(folder.rglob("*.py")):
        if not left_out.isdisjoint(file.relative_to(folder).parts):
            continue
        try:
            with tokenize.open(file) as stream:
                text = stream.read()
            found = list(literals(text))
        except (SyntaxError, UnicodeError, tokenize.TokenError):
            continue
        after = stored(text)
        changed = [token for token, start, end in found if after[start:end] != text[start:end]]
        total, touched = total + len(found), touched + len(changed)
        for token in changed if show else ():
            print(f"{file.name}:{token.start[0]}: {token.line.strip()[:120]!r}")
    print(
        f"{touched:,} of {total:,} string literals masked, whole or in part: {touched / total:.2%}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", type=Path)
    parser.add_argument("--code", type=Path, default=Path(sysconfig.get_path("stdlib")))
    parser.add_argument("--with-tests", action="store_true", help="read FOLDER's tests too")
    parser.add_argument("--show", action="store_true", help="print each miss and each false mask")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    for file in options.shapes:
        shapes(file, options.show)
    tests = set() if options.with_tests else {"test", "tests", "idle_test"}
    ordinary_code(options.code, {"site-packages", *tests}, options.show)


if __name__ == "__main__":
    main()
