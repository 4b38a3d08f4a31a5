from dataclasses import replace

from burnish_trainer.data.problems import builtin_problems, split
from burnish_trainer.data.problems.splitting import families


def ids(problems):
    return {problem.id for problem in problems}


def test_every_problem_is_on_one_side_whatever_the_order():
    problems = builtin_problems()
    train, held_out = split(problems)
    assert sorted(p.id for p in train + held_out) == sorted(ids(problems))
    assert 0.15 < len(held_out) / len(problems) < 0.35
    assert ids(split(problems[::-1])[1]) == ids(held_out)


def test_a_reworded_copy_lands_beside_its_original():
    problems = builtin_problems()
    copies = [
        replace(p, id=f"copy-{p.id}", prompt=p.prompt.replace('"""', '"""Please: ', 1))
        for p in problems
    ]
    held_out = ids(split(problems + copies)[1])
    assert all((p.id in held_out) == (f"copy-{p.id}" in held_out) for p in problems)


def test_one_fix_under_other_names_is_one_family():
    family_of = {p.id: ids(family) for family in families(builtin_problems()) for p in family}
    assert "blob-store" in family_of["etag-header"]
    assert "find-user" not in family_of["etag-header"]
