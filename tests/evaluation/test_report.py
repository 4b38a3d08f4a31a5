import json
import re
from dataclasses import replace
from html import unescape
from pathlib import Path

import pytest

from burnish.feedback.store import FeedbackStore
from burnish.registry.adapters import Registry
from burnish_trainer.recipe import load_recipe
from burnish_trainer.reporting.curves import curve
from burnish_trainer.training.run_folder import Run
from tests.evaluation.scripts import CLEAN, WEAK, script, write_problems
from tests.trainer.places import record

MARKUP = "</pre><script>alert('é')</script>"


def saved_run(id_="20260101-000000-aaaa", **fields):
    recipe = load_recipe("quality").model_copy(update={"problems": "own.jsonl"})
    usual = {"model": "tiny", "parent": None, "digest": "d", "train": [], "inherited": []}
    run = Run(**usual | {"id": id_, "recipe": recipe, "held_out": [], "mark": 0} | fields)
    run.save()
    return run


@pytest.fixture
def page(burnish):
    return lambda *arguments: Path(burnish("report", *arguments).out.strip()).read_text("ascii")


def test_a_real_run_with_the_users_text_as_text_until_it_is_forgotten(burnish, page, home):
    with FeedbackStore() as store:
        records = (record(number, f'"{MARKUP}"') for number in range(50))
        store.add(
            [
                replace(it, path=str(Path("<i>.py").absolute()), prefix=f"# {MARKUP}\n{it.prefix}")
                for it in records
            ]
        )
    Path("quick.toml").write_text("samples = 2\ngroups = 1\nimitate = 0.5\nrehearse = 0\n")
    verdict = burnish("train", "--recipe", "quick.toml", "--steps", 2).out.strip()
    html = page("--samples", 3)
    assert verdict.replace("\n", " ") in unescape(html)
    titles = re.findall(r'aria-label="(\w+)', html)
    assert " ".join(titles) == "Correctness Quality Weighted Supervised"
    assert "samples = 2" in html
    assert "Characters saved" in html
    assert unescape(html).count(MARKUP) == 6
    assert re.findall(r"<script|<i>|\b(?:src|href)=|url\(|@import", html) == []

    burnish("feedback", "forget", "<i>.py", "--yes")
    assert "alert" not in page()
    kept = [file for file in home.rglob("*") if file.is_file() and b"alert(" in file.read_bytes()]
    assert kept == []


def test_samples_of_a_quality_run(page, add_adapter):
    tasks, adapter = write_problems(3), add_adapter()
    script("base", tasks, lambda number: WEAK if number else CLEAN)
    script(adapter.id, tasks, lambda _: CLEAN)
    held_out = list({task.problem: task.id for task in tasks[::-1]}.values())[1:]
    saved_run(held_out=held_out, adapter=adapter.id, result="Won.")
    changed, same = page().split("1 task with no change")
    assert (changed.count("<b>Before"), same.count("<b>Before")) == (1, 1)
    assert re.search(r"Before.*passes, quality 0.*eval\(.*After.*passes, quality 1.*int\(", changed)

    Path("own.jsonl").unlink()
    assert "Cannot read own.jsonl" in page()
    Registry().remove(adapter.id)
    assert "adapter has been removed" in page()


def test_the_newest_run_is_the_default_and_may_have_been_killed(page):
    older, newer = saved_run(), saved_run("20260102-000000-aaaa")
    newer.add_metrics([{"step": n, "reward": v} for n, v in enumerate([1, None, float("nan"), 3])])
    with (newer.folder / "metrics.jsonl").open("a") as file:
        file.write('[]\n{"step": 4, "rew')
    html = page()
    assert ("has not reached the gate" in html, html.count("<circle")) == (True, 2)
    assert "No step has been saved" in page(older.id, "-o", "old.html")


def test_a_run_of_a_later_release_may_have_more_keys(page):
    state = json.loads((file := saved_run().folder / "run.json").read_bytes())
    state["later"] = state["recipe"]["later"] = state["recipe"]["rewards"]["later"] = 1
    file.write_text(json.dumps(state))
    assert "rewards.quality = " in page()


def test_errors_name_their_cause(burnish):
    assert "there is no run yet" in burnish("report", status=2).err
    run = saved_run()
    assert f"The newest are: {run.id}" in burnish("report", "../x", status=2).err
    assert "must name an .html file" in burnish("report", "-o", "app.py", status=2).err
    assert "there is no folder" in burnish("report", "-o", "no/page.html", status=2).err
    (run.folder / "run.json").write_text("{")
    assert "run.json is damaged" in burnish("report", status=2).err


@pytest.mark.parametrize(
    "values", [[0], [0.0] * 5, [-0.4, -0.1], [1e-12, 0], [-3, 700], [n / 9999 for n in range(9999)]]
)
def test_a_curve_stays_inside_its_frame_and_small(values):
    svg = curve("Reward", list(enumerate(values, 1)))
    dots = [tuple(map(float, it)) for it in re.findall(r'cx="(.*?)" cy="(.*?)"', svg)]
    assert 0 < len(dots) <= 300
    assert all(40 <= x <= 342 and 10 <= y <= 156 for x, y in dots)
    assert (dots[-1][1] < dots[0][1]) == (values[-1] > values[0])
