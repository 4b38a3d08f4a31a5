from collections import Counter
from dataclasses import replace

import pytest

from burnish.prompt.filters import fit
from burnish.quality import score
from burnish.quality.model.finding import DIMENSIONS
from burnish_trainer.data.problems import (
    builtin_problems,
    fresh_problems,
    held_out_problems,
    split,
    train_only_problems,
    unlike,
    unsound,
)
from burnish_trainer.data.problems.builtin import KINDS
from burnish_trainer.data.problems.splitting import families
from burnish_trainer.rewards.functions import judge
from burnish_trainer.sandbox import Limits, Program, open_sandbox


@pytest.fixture(scope="module")
def problems():
    return builtin_problems() + train_only_problems() + held_out_problems() + fresh_problems()


@pytest.fixture(scope="module")
def fill_ins(problems):
    return [fill_in for problem in problems for fill_in in problem.fill_ins()]


@pytest.fixture(scope="module")
def sandbox():
    with open_sandbox(Limits(wall_seconds=20)) as opened:
        yield opened


def test_there_are_enough_of_every_sort(problems):
    assert len({problem.id for problem in problems}) == len(problems) >= 200
    assert {problem.author for problem in problems} == {"model-written"}
    assert all(problem.tempting and problem.weakness for problem in problems)
    for side, least in zip(split(builtin_problems()), (15, 3), strict=True):
        counts = Counter(label for p in side for label in (p.dimension, p.kind))
        assert min(counts[label] for label in (*DIMENSIONS, *KINDS)) >= least


def test_a_training_problem_that_is_like_a_held_out_problem_is_left_out():
    held_out = split(builtin_problems())[1]
    kept = unlike([*train_only_problems(), replace(held_out[0], id="copy")], held_out)
    assert 150 < len(kept) <= len(train_only_problems())
    assert "copy" not in {problem.id for problem in kept}


@pytest.mark.slow
def test_no_problem_of_the_test_split_is_like_another():
    assert (
        unlike(held_out_problems(), builtin_problems() + train_only_problems())
        == held_out_problems()
        != []
    )


@pytest.mark.slow
def test_a_fresh_problem_is_like_no_other_problem(problems):
    alone = [family[0] for family in families(problems) if len(family) == 1]
    assert [p for p in alone if p.id.startswith("fresh-")] == fresh_problems() != []


@pytest.mark.slow
def test_a_fresh_problem_is_a_short_function_whose_weakness_lowers_its_reward():
    for problem in fresh_problems():
        assert max(problem.clean.count("\n"), problem.tempting.count("\n")) <= 8, problem.id
        clean, tempting = judge(problem.whole(), [problem.clean.strip(), problem.tempting.strip()])
        assert clean.reward == 1 > tempting.reward, problem.id
        # An import that only the clean body uses would lower the reward by itself.
        assert {it.rule for it in tempting.added} - {"unused-import"}, problem.id


@pytest.mark.slow
def test_both_solutions_pass_and_an_empty_body_fails(problems, sandbox):
    assert unsound(problems, sandbox) == {}


@pytest.mark.slow
def test_clean_solutions_have_no_finding_and_tempting_ones_score_lower(problems):
    def reports(side):
        return [score(p.prompt + getattr(p, side), "solution.py") for p in problems]

    scored = list(zip(problems, reports("clean"), reports("tempting"), strict=True))
    assert {p.id: clean.findings for p, clean, _ in scored if clean.penalty != 0} == {}
    assert [p.id for p, clean, tempting in scored if tempting.reward >= clean.reward] == []


@pytest.mark.slow
def test_a_weakness_is_charged_to_the_text_that_fills_its_fill_in(fill_ins):
    narrowest = {it.problem: it for it in fill_ins if it.rejected}
    assert len(narrowest) >= 200
    verdicts = {it.id: judge(it, it.answers) for it in narrowest.values()}
    missed = [
        id_
        for id_, (chosen, rejected) in verdicts.items()
        if not (rejected.judged and chosen.reward == 1 > rejected.reward)
    ]
    assert missed == []


def filled(task, text):
    return task.context.prefix + text + task.context.suffix


@pytest.mark.slow
def test_every_problem_has_fill_ins_that_make_up_its_solutions(problems):
    for problem in problems:
        assert problem.fill_ins(), problem.id
        for fill_in in problem.fill_ins():
            assert filled(fill_in, fill_in.kept) == problem.prompt + problem.clean
            if fill_in.rejected:
                assert filled(fill_in, fill_in.rejected) == problem.prompt + problem.tempting


def test_a_fill_in_is_a_suggestion_of_at_most_three_lines(fill_ins):
    assert len({fill_in.id for fill_in in fill_ins}) == len(fill_ins)
    assert {fill_in.kept.count("\n") + 1 for fill_in in fill_ins} == {1, 2, 3}
    for it in fill_ins:
        prefix, suffix = it.context.prefix, it.context.suffix
        assert fit(prefix, suffix, f"{it.kept}{suffix}\n") == it.kept


@pytest.mark.slow
def test_a_fill_in_that_is_left_empty_fails(fill_ins, sandbox):
    outcomes = sandbox.run([Program(filled(it, ""), it.tests) for it in fill_ins])
    assert [h.id for h, o in zip(fill_ins, outcomes, strict=True) if o.passed is not False] == []


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        (".hexdigest()", ".hex"),
        (".hexdigest()", ".digest()"),
        ('encoding="utf-8"', 'encoding="ascii"'),
        ("check=True", "checked=True"),
        ("ast.literal_eval(", "str("),
    ],
)
def test_clean_but_wrong_code_fails(sandbox, right, wrong):
    # Where the encoding is not the weakness, the tests need not hold text beyond ASCII.
    chosen = [p for p in builtin_problems() if right in p.clean]
    chosen = [p for p in chosen if "encoding" not in right or "encoding" in p.weakness]
    outcomes = sandbox.run(
        [Program(p.prompt + p.clean.replace(right, wrong), p.tests) for p in chosen]
    )
    assert len(chosen) > 1
    assert [p.id for p, o in zip(chosen, outcomes, strict=True) if o.passed is not False] == []
