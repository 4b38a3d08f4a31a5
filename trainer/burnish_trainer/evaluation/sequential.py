"""Replay held-out records with two models, newest first, until the answer is clear."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from burnish_server.suggest.offers import Offers
from burnish_trainer.data.hunks import Hunk, hunks_of
from burnish_trainer.data.prompts import record_budget
from burnish_trainer.data.tasks import Task
from burnish_trainer.evaluation.candidates import CandidateModel
from burnish_trainer.evaluation.generation import Completer
from burnish_trainer.evaluation.replay import Replayed, replay
from burnish_trainer.evaluation.savings import MIN_CLUSTERS, PLACES_A_LOOK, Counts, is_clear
from burnish_trainer.progress import counter

_Cluster = list[Hunk]


@dataclass(frozen=True)
class PairedReplay:
    """`pairs` has both models' counts for each cluster, and `lines` their offers at some tasks."""

    pairs: list[Counts]
    places: int
    lines: list[tuple[Task, tuple[Offers, ...]]]


def replay_until_clear(
    both: Sequence[CandidateModel], tasks: Sequence[Task], completer: Completer
) -> PairedReplay:
    """`tasks` are oldest first. Whole lines are written before the first chance to stop."""
    budget = record_budget(completer.prompt_tokens)
    clusters = _clusters(tasks, budget)
    sampled = {task.id for task in _tasks_in(clusters)[:PLACES_A_LOOK]}
    advance = counter(completer.progress, "judging", len(both) * len(clusters))
    columns: list[list[Replayed]] = [[] for _ in both]
    with completer.engine(both[0].model) as engine:
        for batch in _batches(clusters):
            for candidate, column in zip(both, columns, strict=True):
                engine.use_adapter(candidate.adapter)
                for cluster in batch:
                    column.append(replay(engine, cluster, budget, sampled))
                    advance()
            if is_clear((so_far := _paired(clusters, columns)).pairs, so_far.places):
                break
    return so_far


def _clusters(tasks: Sequence[Task], budget: int) -> list[_Cluster]:
    """Newest first. Too few commits or sittings cannot be resampled, so smaller parts stand in."""
    hunks = hunks_of(tasks, budget)[::-1]
    by_cluster: dict[str, _Cluster] = {}
    for hunk in hunks:
        by_cluster.setdefault(hunk.tasks[0].cluster, []).append(hunk)
    if len(by_cluster) >= MIN_CLUSTERS:
        return list(by_cluster.values())
    return [[it] for it in (hunks if len(hunks) >= MIN_CLUSTERS else hunks_of(tasks, 0)[::-1])]


def _batches(clusters: Sequence[_Cluster]) -> Iterator[list[_Cluster]]:
    batch: list[_Cluster] = []
    for cluster in clusters:
        if len(_tasks_in(batch)) >= PLACES_A_LOOK:
            yield batch
            batch = []
        batch.append(cluster)
    yield batch


def _paired(clusters: Sequence[_Cluster], columns: Sequence[list[Replayed]]) -> PairedReplay:
    rows = list(zip(*columns, strict=True))
    lines = [
        (task, tuple(it.lines[task.id] for it in row))
        for cluster, row in zip(clusters, rows, strict=False)
        for task in _tasks_in([cluster])
        if task.id in row[0].lines
    ]
    pairs = [np.array([it.counts for it in row]) for row in rows]
    return PairedReplay(pairs, len(_tasks_in(clusters[: len(rows)])), lines)


def _tasks_in(clusters: Sequence[_Cluster]) -> list[Task]:
    return [task for hunk in chain.from_iterable(clusters) for task in hunk.tasks]
