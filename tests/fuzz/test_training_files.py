"""A damaged recipe or file of problems is named, or else is one that a run can use."""

from hypothesis import given

from burnish.errors import BurnishError
from burnish_trainer.data.problems.reader import read_problems
from burnish_trainer.recipe import load_recipe
from tests.fuzz.damage import as_json_line, as_toml, briefly, damaged, however_saved

RECIPE = {
    "tasks": "problems",
    "problems": "own.jsonl",
    "minutes": 5,
    "steps": 20,
    "prompt_tokens": 256,
    "learning_rate": 0.0002,
    "rewards": {"format": 0.1, "quality": 1.0},
}
PROBLEM = {
    "id": "parse",
    "dimension": "security",
    "prompt": "def parse(text):\n",
    "clean": "    number = int(text)\n    return number\n",
    "tempting": "    number = eval(text)\n    return number\n",
    "tests": "assert parse('1') == 1\n",
}


def read(reader, folder, data):
    (folder / "sample").write_bytes(data)
    return reader(folder / "sample")


def recipe_in(file):
    return load_recipe(str(file))


@however_saved
def test_they_read_the_same_however_they_were_saved(tmp_path, saved):
    recipe = read(recipe_in, tmp_path, saved(as_toml(RECIPE)))
    assert (recipe.tasks, recipe.steps, recipe.rewards.quality) == ("problems", 20, 1.0)
    data = as_json_line(PROBLEM) + as_json_line(PROBLEM | {"id": "again"})
    first, second = read(read_problems, tmp_path, saved(data))
    assert (first.id, first.clean, second.id) == ("parse", PROBLEM["clean"], "again")


@briefly
@given(data=damaged(RECIPE, as_toml))
def test_a_damaged_recipe_is_named_or_is_kept_whole_by_its_run(tmp_path, data):
    try:
        recipe = read(recipe_in, tmp_path, data)
    except BurnishError as error:
        assert "sample" in str(error)
        return
    assert read(recipe_in, tmp_path, recipe.as_toml().encode()) == recipe


@briefly
@given(data=damaged(PROBLEM, as_json_line))
def test_a_damaged_problem_is_named_or_gives_tasks_that_join_to_its_solution(tmp_path, data):
    try:
        problems = read(read_problems, tmp_path, data)
    except BurnishError as error:
        assert "sample" in str(error)
        return
    for problem in problems:
        for task in problem.fill_ins():
            filled = task.context.prefix + task.kept + task.context.suffix
            assert filled == problem.prompt + problem.clean
            assert task.id.encode()
