"""One command from a repository's commits to a verdict, and its dry run."""

import re

import pytest

from burnish.feedback.store import FeedbackStore
from burnish.registry.adapters import Registry
from burnish.registry.scope import folder_key
from burnish.system.git import run_git
from burnish_trainer.progress import TextProgress
from burnish_trainer.run.dry_run import dry_run
from burnish_trainer.run.mining import History
from burnish_trainer.run.pipeline import train
from burnish_trainer.run.request import TrainingRequest
from tests.store.samples import burnish
from tests.trainer.places import HABIT, source, store_records


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """Forty commits by others than the user, each of which adds a function with the habit."""
    top = tmp_path_factory.mktemp("shop")
    run_git(top, "init", "-q")
    run_git(top, "config", "user.email", "me@example.com")
    for number in range(40):
        (top / f"part_{number}.py").write_text(source(number).replace("¦", HABIT))
        run_git(top, "add", ".")
        author = ("-c", "user.name=A", "-c", f"user.email=a{number % 3}@example.com")
        run_git(top, *author, "commit", "-qm", "Add", f"--date={1_700_000_000 + 60 * number}")
    return top


def test_a_teams_history_becomes_an_adapter_for_that_project_alone(shop, recipe, teachable):
    store_records(range(100, 160), kept="item.total")
    request = TrainingRequest(recipe(), steps=60, history=History(shop, all_authors=True))
    sentence, figures = train(request, TextProgress()).splitlines()
    assert sentence.startswith(f"The new adapter is now active in {folder_key(shop)}, as it saves")
    assert figures.startswith("On 24 held-out places, against the base model at the same noise")
    registry = Registry()
    won = registry.active_in(str(teachable), folder_key(shop))
    assert "r100" not in won.trained_on
    assert 25 < len(won.commits) <= 32, "the newest commits are held out"
    assert registry.active_in(str(teachable), "") is None


def test_a_dry_run_tells_the_data_time_and_memory_and_keeps_nothing(shop, recipe, home):
    request = TrainingRequest(recipe(), history=History(shop, all_authors=True))
    data, cost = dry_run(request, TextProgress())
    assert re.fullmatch(r"There is enough data: \d\d tasks to train on, and 24 held out .*", data)
    assert "on cpu will take about 1 minute and 1.0 GB of memory" in cost
    with FeedbackStore() as store:
        assert store.totals().records == 0
    assert not list(home.glob("runs/*"))
    long = TrainingRequest(recipe(), minutes=0.01, steps=900_000, history=request.history)
    assert "That is its time limit" in list(dry_run(long, TextProgress()))[-1]


def test_a_dry_run_fetches_no_model(home, monkeypatch):
    store_records(range(50))
    monkeypatch.setenv("BURNISH_MODEL", "qwen2.5-coder-7b")
    assert "which is not here yet" in list(dry_run(TrainingRequest(), TextProgress()))[-1]


@pytest.mark.parametrize(
    ("options", "status", "cause"),
    [
        (["--dry-run", "--mine", "."], 1, "you have 0 with kept or refused text"),
        (["--all-authors"], 2, "Add --mine REPO"),
        (["--mine", "/"], 2, "not a git work tree"),
        (["--mine", ".", "--recipe", "quality"], 2, "Leave out --mine"),
        (["--mine", ".", "--resume"], 2, "Leave out --mine"),
    ],
)
def test_what_cannot_be_done_is_explained(shop, options, status, cause):
    assert cause in burnish("train", *options, cwd=shop, status=status).stderr
