"""A damaged bundle is named and unpacks nothing, or else still holds the same adapter."""

import json
import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from safetensors.numpy import save_file

from burnish.errors import BurnishError
from burnish.registry.adapter_folder import Adapter
from burnish_trainer.adapters.bundle import unpack_bundle, write_bundle
from tests.fuzz.damage import altered, briefly, spliced

LAYER = "base_model.model.model.layers.0.self_attn.q_proj"


@pytest.fixture(scope="module")
def sound(tmp_path_factory):
    folder = tmp_path_factory.mktemp("adapter")
    weights = np.arange(8, dtype=np.float32).reshape(2, 4)
    tensors = {f"{LAYER}.lora_A.weight": weights, f"{LAYER}.lora_B.weight": weights.reshape(4, 2)}
    save_file(tensors, folder / "adapter_model.safetensors")
    (folder / "adapter_config.json").write_text('{"r": 2, "lora_alpha": 4}')
    adapter = Adapter("one", "smollm2-135m", "personal", 0, None, None, None, ("a",), folder)
    write_bundle(adapter, folder / "bundle")
    return (folder / "bundle").read_bytes()


def unpacked(folder, data):
    (folder / "sample").write_bytes(data)
    shutil.rmtree(folder / "out", ignore_errors=True)
    (folder / "out").mkdir()
    description = unpack_bundle(folder / "sample", folder / "out")
    return description, {file.name: file.read_bytes() for file in (folder / "out").iterdir()}


def with_altered_header(bundle):
    end = 8 + int.from_bytes(bundle[:8], "little")
    # The header's keys come in a random order, and the examples are to be the same each time.
    header = json.loads(json.dumps(json.loads(bundle[8:end]), sort_keys=True))
    headers = altered(header).map(lambda changed: json.dumps(changed).encode())
    return headers.map(lambda text: len(text).to_bytes(8, "little") + text + bundle[end:])


@briefly
@given(data=st.data())
def test_a_damaged_one_is_refused_or_unchanged(tmp_path, sound, data):
    expected = unpacked(tmp_path, sound)
    damaged = data.draw(with_altered_header(sound) | spliced(sound))
    try:
        assert unpacked(tmp_path, damaged) == expected
    except BurnishError as error:
        assert "sample" in str(error) and str(error).isprintable()
        assert list((tmp_path / "out").iterdir()) == []
