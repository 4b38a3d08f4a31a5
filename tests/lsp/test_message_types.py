"""The protocol's classes, finished on first use, are those that the library would make."""

import subprocess
import sys

import pytest

pytestmark = pytest.mark.slow

DESCRIBE = """
import inspect, attrs
from lsprotocol import converters, types
converter = converters.get_converter()
early = [name for name, kind in types.ALL_TYPES_MAP.items() if isinstance(kind, type)
         and isinstance(vars(kind).get("__attrs_attrs__"), tuple)]
print(len(early))
print(types.Range(types.Position(1, 2), types.Position(3, 4)), types.Command("a", "b"))
print(converter.structure({"uri": "a", "version": 1}, types.VersionedTextDocumentIdentifier))
for name, kind in list(types.ALL_TYPES_MAP.items()):
    if isinstance(kind, type) and attrs.has(kind):
        fields = [(field.name, field.type, field.default) for field in attrs.fields(kind)]
        print(name, fields, list(inspect.signature(kind).parameters), kind.__hash__ is None)
"""
LOAD = "from burnish_lsp.transport.message_types import load_message_types\nload_message_types()\n"


def described(program):
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, check=True)
    return done.stdout.splitlines()


def test_classes_are_finished_late_and_alike():
    (early, *late), (every, *plain) = described(LOAD + DESCRIBE), described(DESCRIBE)
    assert int(early) < int(every) / 10
    assert late == plain
