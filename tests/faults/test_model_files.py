"""Damaged weights, a full disk during a conversion, and a hub that has gone."""

import os
import shutil
from pathlib import Path

import numpy as np
import pytest

from burnish.errors import BurnishError
from burnish.registry.model_catalogue import FALLBACK, SMALL
from burnish_server.convert.model import convert_model
from burnish_server.inference.engine import Engine
from burnish_server.models.choice import resolve_model
from tests.faults.damage import full_disk, linux_only, overwrite
from tests.server.test_downloads import QWEN, hub, pull
from tests.store.samples import python

__all__ = ["hub"]
pytestmark = pytest.mark.model

NOT_NUMBERS = b"\xff" * 2000
RESOLVE = """
import sys
from burnish_server.models.choice import resolve_model
print(*(resolve_model(name).gguf for name in sys.argv[1:]), sep="\\n")
"""


def resolved(*names):
    """In a process of its own, since the hub's client reads its settings at import."""
    said, _ = python(RESOLVE, *names).communicate()
    return [Path(line) for line in said.splitlines()]


def test_a_damaged_conversion_is_set_aside_and_made_again(tiny_qwen, tmp_path, capsys):
    name = str(shutil.copytree(tiny_qwen, tmp_path / "mine"))
    gguf = resolve_model(name).gguf
    sound = gguf.read_bytes()
    overwrite(gguf, -2000, bytes(2000))
    assert resolve_model(name).gguf.read_bytes() == sound
    assert resolve_model(name).gguf == gguf
    [kept] = gguf.parent.glob(f"{gguf.name}.damaged-*")
    assert capsys.readouterr().err.count(str(kept)) == 1


def test_a_download_that_rots_is_set_aside_and_fetched_again(hub, tmp_path):
    hub.files[QWEN] = content = os.urandom(100_000)
    [path] = resolved(SMALL.name)
    before = path.stat()
    overwrite(path, 500, b"rot")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    said = pull(SMALL.name).stderr
    [kept] = (tmp_path / "hub").rglob("*.damaged-*")
    assert (path.read_bytes(), said.count(str(kept))) == (content, 1)


def test_without_links_or_the_hub_each_kind_of_model_is_there_once(hub, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_DISABLE_SYMLINKS", "1")
    hub.files |= {f"/team/big/resolve/main/q8_0-0000{n}-of-00002.gguf": b"%d" % n for n in (1, 2)}
    converted, in_parts = resolved(FALLBACK.name, "team/big")
    assert sorted(file.read_bytes() for file in in_parts.parent.iterdir()) == [b"1", b"2"]
    assert not any(file.stat().st_size for file in (tmp_path / "hub").glob("*/*/blobs/*"))
    # Another program has since learned of a later commit.
    (in_parts.parents[2] / "refs" / "main").write_text("b" * 40)
    hub.shutdown()
    hub.server_close()
    assert resolved(FALLBACK.name, "team/big") == [converted, in_parts]


def test_a_model_whose_weights_are_no_numbers_is_refused(tiny_qwen_gguf, tmp_path):
    gguf = shutil.copy(tiny_qwen_gguf, tmp_path / "mine.gguf")
    overwrite(gguf, -2000, NOT_NUMBERS)
    with pytest.raises(BurnishError, match=r"mine.gguf .* damaged.*models pull"):
        Engine(gguf)


def test_an_adapter_whose_weights_are_no_numbers_leaves_the_last_one(tiny_qwen_gguf, add_adapter):
    good, damaged = add_adapter(), add_adapter()
    overwrite(damaged.gguf, -2000, NOT_NUMBERS)
    with Engine(tiny_qwen_gguf) as engine:
        engine.use_adapter(good.gguf)
        before = engine.predict([1, 2, 3]).copy()
        with pytest.raises(BurnishError, match="cannot use the adapter"):
            engine.use_adapter(damaged.gguf)
        np.testing.assert_array_equal(engine.predict([1, 2, 3]), before)


@linux_only
@pytest.mark.parametrize("share", [0.1, 0.99])
def test_a_conversion_onto_a_full_disk_leaves_nothing(tiny_qwen, tiny_qwen_gguf, tmp_path, share):
    room = int(share * tiny_qwen_gguf.stat().st_size)
    with pytest.raises(BurnishError, match=r"out\.gguf.*disk space"), full_disk(room=room):
        convert_model(tiny_qwen, tmp_path / "out.gguf", "f16")
    assert not list(tmp_path.iterdir())
