"""Where a new adapter is judged, against what, and where it is then served."""

from dataclasses import replace

import pytest

from burnish.feedback.store import FeedbackStore
from burnish.registry.adapters import Registry
from burnish.registry.scope import folder_key
from burnish_trainer.adapters.bundle import write_bundle
from burnish_trainer.data.records import checked_split, feedback_tasks
from burnish_trainer.progress import TextProgress
from burnish_trainer.recipe import load_recipe
from burnish_trainer.run.importing import import_bundle
from burnish_trainer.run.promotion import unseen_by
from burnish_trainer.training.run_folder import Run
from tests.trainer.places import record, store_records


def test_near_duplicates_of_what_the_new_baseline_learned_are_not_judged(model, prepared):
    store_records(range(50), kept="[]")
    with FeedbackStore() as store:
        store.add([replace(record(49, "[]"), id="twin", time=1.0)])
    parts = checked_split(feedback_tasks(), set())
    train, held_out = ([task.id for task in side] for side in (parts.train, parts.held_out))
    assert "r49" in held_out
    fields = {"id": "run", "model": model.name, "parent": None, "digest": "", "mark": 0}
    run = Run(
        recipe=load_recipe("personal"), train=train, held_out=held_out, inherited=[], **fields
    )
    judged = unseen_by(run, parts.held_out, prepared(trained_on=["twin"]))
    assert [task.id for task in judged] == [f"r{number}" for number in range(40, 49)]


@pytest.mark.usefixtures("few_problems")
def test_an_adapter_is_served_only_in_the_project_where_it_won(model, prepared, move_to, tmp_path):
    move_to("other")
    write_bundle(prepared(), tmp_path / "bundle")
    move_to()
    keys = {}
    for start, (name, kept) in enumerate([("lists", "[]"), ("items", "item"), ("had", "[]")]):
        (tmp_path / name / ".git").mkdir(parents=True)
        keys[name] = folder_key(tmp_path / name)
        store_records(range(20 * start, 20 * start + 20), kept, path=str(tmp_path / name / "a.py"))
    registry, earlier = Registry(), prepared()
    registry.activate(model.name, earlier.id, [keys["had"]])

    _, sentence, figures = import_bundle(tmp_path / "bundle", TextProgress())
    assert sentence == (
        f"The new adapter is now active in {keys['lists']}, "
        "as it saves more than twice as much typing."
    )
    assert (
        f"{keys['had']}, it is not clearly better: on 10 held-out places, against {earlier.id}"
        in figures
    )
    served = [registry.active_in(model.name, key) for key in (*keys.values(), "")]
    assert served == [registry.list()[-1], None, earlier, None]
