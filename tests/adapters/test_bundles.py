"""`burnish adapters export` and `import`."""

import json
import pickle
import random
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

from burnish.errors import BurnishError
from burnish.feedback.store import FeedbackStore
from burnish.registry.adapters import Registry
from burnish_trainer.adapters import bundle
from burnish_trainer.adapters.bundle import unpack_bundle, write_bundle
from burnish_trainer.data.records import commits_of, feedback_tasks
from burnish_trainer.progress import TextProgress
from burnish_trainer.run.importing import import_bundle
from tests.adapters.conftest import LAYER
from tests.store.samples import burnish, python
from tests.trainer.places import record, store_records

A, B = (f"{LAYER}.lora_{half}.weight" for half in "AB")
WITHOUT_TORCH = """
import sys
sys.modules.update(dict.fromkeys(["torch", "peft", "transformers", "trl", "datasets"]))
from burnish.cli import main
from burnish_trainer.data import problems
problems.split = lambda found: ([], found[:14])
problems.held_out_problems = list
main()
"""


@pytest.fixture
def bundled(prepared, move_to, tmp_path):
    """Make an adapter on another machine, and give its bundle."""

    def make(**fields):
        move_to("other")
        write_bundle(prepared(**fields), tmp_path / "bundle")
        move_to()
        return tmp_path / "bundle"

    return make


def imported(file):
    return " ".join(import_bundle(file, TextProgress()))


def rewrite(file, *, tensors=None, **fields):
    """Change a bundle as another program might, checksum and all."""
    with safe_open(file, "numpy") as opened:
        header = opened.metadata()
    tensors = load_file(file) if tensors is None else tensors
    text = json.dumps(json.loads(header["description"]) | fields)
    save_file(
        tensors, file, header | {"description": text, "sha256": bundle._digest(text, tensors)}
    )


def test_the_round_trip_ends_at_this_machines_gate_without_torch(
    model, prepared, move_to, tmp_path
):
    store_records(range(60), kept="[]")
    feedback = burnish("feedback", "export").stdout
    move_to("other")
    burnish("feedback", "import", "-", feed=feedback)
    with FeedbackStore() as store:
        made = prepared(trained_on=[it.id for it in store.records()][:48], threshold=0.99)
    assert "can repeat the code" in burnish("adapters", "export", made.id, cwd=tmp_path).stdout
    file = tmp_path / f"{made.id}.safetensors"
    assert "--force" in burnish("adapters", "export", made.id, file, status=2).stderr
    assert file.stat().st_mode & 0o777 == 0o600

    move_to()
    with python(WITHOUT_TORCH, "adapters", "import", file) as importer:
        said, _ = importer.communicate()
    assert importer.returncode == 0
    assert "more than twice as much typing.\nOn 12 held-out places" in said
    here = Registry().active(model.name)
    assert (here.id, here.threshold) == (made.id, None), "the threshold is this machine's to fit"
    assert here.gguf.read_bytes() == made.gguf.read_bytes()
    assert "correctness" in here.gate
    assert "is here already" in imported(file)
    assert made.id in burnish("feedback", "forget", "app.py", "--yes").stdout


def test_the_threshold_is_fitted_on_the_held_out_records(bundled, few_problems, monkeypatch):
    store_records(range(200), kept="[]")
    fitted_on = []
    fit = lambda outcomes: fitted_on.extend(outcomes) or 0.25  # noqa: E731
    monkeypatch.setattr("burnish_trainer.kinds.personal.fit_threshold", fit)
    imported(bundled(trained_on=[f"r{n}" for n in range(170)]))
    assert [(offers.at(0.5), kept) for offers, kept in fitted_on] == [("[]", "[]")] * 30
    assert Registry().list()[0].threshold == 0.25


def test_an_adapter_that_does_not_suit_this_user_is_kept_but_not_served(model, bundled):
    store_records(range(20), kept="item")
    assert "not active, as it is not clearly better" in imported(bundled())
    assert (len(Registry().list()), Registry().active(model.name)) == (1, None)
    assert "on another machine" in burnish("feedback", "forget", "--all", "--yes").stdout


def test_it_is_not_judged_on_what_it_learned_from_nor_on_near_duplicates(model, bundled):
    store_records(range(20), kept="[]")
    with FeedbackStore() as store:
        store.add([replace(record(n, "[]"), id=f"again{n}", time=2e9) for n in range(20)])
    said = imported(bundled(trained_on=[f"r{n}" for n in range(17)]))
    assert "too few places could be held out. 3 of the records" in said
    assert Registry().active(model.name) is None


def test_a_quality_adapter_is_judged_on_problems_that_it_has_not_seen(model, bundled, few_problems):
    said = imported(bundled(kind="quality", trained_on=["p0:3-4"]))
    assert "now active, as it is clearly better. On 11 tasks of 11 held-out problems" in said


def test_an_imported_quality_adapter_leaves_a_personal_one_active(
    model, prepared, bundled, few_problems
):
    own = prepared()
    Registry().activate(model.name, own.id)
    assert "does not displace" in imported(bundled(kind="quality"))
    assert Registry().active(model.name) == own


def test_a_bundle_names_no_path_of_its_machine(prepared, steerable, tmp_path):
    made = prepared(kind="quality")
    (made.folder / "recipe.toml").write_text(f'problems = "{tmp_path}/own.jsonl"\nseed = 3\n')
    write_bundle(made, tmp_path / "bundle")
    content = (tmp_path / "bundle").read_bytes()
    assert b"seed = 3" in content
    assert not any(bytes(path) in content for path in (tmp_path, steerable.parent))


def test_what_is_not_a_whole_bundle_is_named_and_changes_nothing(bundled, tmp_path, home):
    whole = bundled().read_bytes()
    with zipfile.ZipFile(tmp_path / "zip", "w") as archive:
        archive.writestr("../escaped", whole)
    save_file({A: np.ones((1, 64), np.float32)}, tmp_path / "plain")
    for content, cause in [
        (b"", "not a bundle"),
        (pickle.dumps({"weights": [1.0]}), "not a bundle"),
        ((tmp_path / "zip").read_bytes(), "unpack it first"),
        ((tmp_path / "plain").read_bytes(), "holds weights, but is not a bundle"),
        (whole[:-9], "cut short"),
        (whole[:-1] + bytes([whole[-1] ^ 1]), "checksum"),
        (whole.replace(b"personal", b"personaL"), "checksum"),
        (whole.replace(b'format":"1"', b'format":"2"'), "has format '2'"),
        (b"\xff" * 8 + whole[8:], "header is larger"),
    ]:
        (tmp_path / "bad").write_bytes(content)
        with pytest.raises(BurnishError, match=cause):
            imported(tmp_path / "bad")
    with pytest.raises(BurnishError, match="is not a file"):
        imported(tmp_path)
    assert (Registry().list(), [*home.glob("runs/*/*")]) == ([], [])


def test_damage_anywhere_is_refused_or_harmless(bundled, tmp_path):
    whole, chance = (file := bundled()).read_bytes(), random.Random(0)
    described = unpack_bundle(file, tmp_path)
    weights = (tmp_path / "adapter_model.safetensors").read_bytes()
    as_text = [b"\xef\xbb\xbf" + whole, whole + b"\r\n", whole.decode(errors="replace").encode()]
    places = [chance.randrange(len(whole)) for _ in range(300)]
    changed = [
        whole[:at] + bytes([chance.choice(b'09"\\{]I\0\xff')]) + whole[at + 1 :] for at in places
    ]
    refused = 0
    for content in as_text + changed:
        file.write_bytes(content)
        try:
            assert unpack_bundle(file, tmp_path) == described
        except BurnishError:
            refused += 1
        assert (tmp_path / "adapter_model.safetensors").read_bytes() == weights
    assert refused > 270


def ones(*shape):
    return np.ones(shape, np.float32)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"id": "../escaped"}, "invalid 'id'"),
        ({"base": "\x1b[2J"}, "invalid 'base'"),
        ({"rank": 2}, "not a LoRA matrix of rank 2"),
        ({"tensors": {"../escaped": ones(1, 64)}}, "not a LoRA matrix"),
        ({"tensors": {A: ones(1, 64, 1), B: ones(64, 1)}}, "not a LoRA matrix"),
        ({"tensors": {A: ones(1, 64)}}, "weights are missing"),
        ({"tensors": {A: ones(1, 64) * np.nan, B: ones(64, 1)}}, "not numbers"),
        ({"tensors": {A: ones(1, 32), B: ones(32, 1)}}, "do not fit"),
        ({"tensors": {n.replace(".0.", ".9."): ones(1, 1) for n in (A, B)}}, "do not fit"),
    ],
)
def test_a_bundle_with_unsound_contents_is_refused(bundled, change, cause):
    rewrite(file := bundled(), **change)
    with pytest.raises(BurnishError, match=cause):
        imported(file)
    assert Registry().list() == []


def test_a_bundle_for_another_model_says_which(bundled, monkeypatch):
    rewrite(file := bundled(), base="qwen2.5-coder-7b", base_is_local=False)
    monkeypatch.setenv("BURNISH_MODEL", "smollm2-135m")
    with pytest.raises(BurnishError, match=r"made for qwen2.5-coder-7b.*is smollm2-135m"):
        imported(file)


def test_peft_gets_no_setting_from_a_bundle_but_the_rank_and_the_scale(bundled, tmp_path):
    rewrite(file := bundled(), megatron_core="this", alpha=2.0)
    unpack_bundle(file, tmp_path)
    config = (tmp_path / "adapter_config.json").read_text()
    assert ("megatron" in config, json.loads(config)["lora_alpha"]) == (False, 2)


def test_another_clones_adapter_is_not_judged_on_the_commits_that_it_learned_from(model, bundled):
    store_records(range(20), kept="[]")
    learned = commits_of(feedback_tasks()[5:])
    said = imported(bundled(trained_on=["in another folder"], commits=learned))
    assert "too few places could be held out. 5 of the records" in said
