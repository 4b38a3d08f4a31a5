"""Ordinary code, on which a KL penalty keeps the model close to the base model.

The problems' bodies are a few lines long. Trained on those alone, a model learns to start every
function with its final `return`. The reference texts are longer functions, from the standard
library of the Python that trains. Only the base model's predictions there count, never their text.
"""

import ast
import random
import sysconfig
import tokenize
import warnings
from collections.abc import Iterator
from pathlib import Path

from burnish.prompt.build import build_prompt
from burnish.prompt.context import Context
from burnish.prompt.vocabulary import Vocabulary
from burnish_server.inference.tuning import MIN_BUDGET
from burnish_trainer.training.examples import SupervisedExample

_MAX_HEADER = 250
_MIN_STATEMENTS = 2
_KL_TOKENS = 48


def reference_texts(vocabulary: Vocabulary, seed: int) -> Iterator[SupervisedExample]:
    """The starts of functions' bodies. None if Python came without its source."""
    files = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
    found = [function for file in files for function in _functions(file)]
    for header, body in random.Random(seed).sample(found, len(found)):
        yield _reference_text(header, body, vocabulary)


def _functions(file: Path) -> Iterator[tuple[str, str]]:
    """Each documented function, cut where its first statement starts."""
    try:
        with tokenize.open(file) as stream, warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text := stream.read())
    except (OSError, SyntaxError, ValueError):
        return
    lines = text.split("\n")
    for node in ast.walk(tree):
        if not isinstance(node, ast.FunctionDef):
            continue
        if ast.get_docstring(node) and len(node.body) > _MIN_STATEMENTS:
            first = node.body[1]
            header = "\n".join([*lines[node.lineno - 1 : first.lineno - 1], " " * first.col_offset])
            if len(header) <= _MAX_HEADER:
                yield header, "\n".join(lines[first.lineno - 1 : node.end_lineno]).lstrip()


def _reference_text(header: str, body: str, vocabulary: Vocabulary) -> SupervisedExample:
    prompt = build_prompt(Context("main.py", header, "\n"), vocabulary, MIN_BUDGET)
    written = vocabulary.encode(prompt.typed.decode(errors="ignore") + body)[:_KL_TOKENS]
    tokens = (*prompt.tokens, *written)
    return SupervisedExample(tokens, range(0), tuple(range(len(prompt.tokens), len(tokens))))
