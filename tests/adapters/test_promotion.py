"""The gate of a run, when the user chooses another adapter while it trains."""

from dataclasses import replace

from burnish.feedback.store import FeedbackStore
from burnish_trainer.data.records import feedback_split
from burnish_trainer.recipe import load_recipe
from burnish_trainer.run.promotion import decide_run
from burnish_trainer.training.run_folder import Run
from tests.trainer.places import record, store_records


def test_near_duplicates_of_what_the_new_baseline_learned_are_not_judged(
    model, prepared, monkeypatch
):
    store_records(range(50), kept="[]")
    with FeedbackStore() as store:
        store.add([replace(record(49, "[]"), id="twin", time=1.0)])
    parts = feedback_split(set())
    train, held_out = ([task.id for task in side] for side in (parts.train, parts.held_out))
    assert "r49" in held_out
    fields = {"id": "run", "model": model.name, "parent": None, "digest": "", "mark": 0}
    run = Run(
        recipe=load_recipe("personal"), train=train, held_out=held_out, inherited=[], **fields
    )
    monkeypatch.setattr(
        "burnish_trainer.kinds.personal.PersonalRun.gate", lambda *arguments: arguments[-1]
    )
    baseline = prepared(trained_on=["twin"])
    judged = decide_run(run, None, parts.held_out, baseline)
    assert [task.id for task in judged] == [f"r{number}" for number in range(39, 49)]
