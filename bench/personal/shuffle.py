"""Feedback with no signal: each place gets what was suggested, decided and kept at another."""

import random
from dataclasses import replace

_MOVED = ("suggestion", "outcome", "kept", "confidence", "taken")


def shuffled(records):
    """The places keep their order and times. The moves form one cycle, so no verdict stays."""
    order = random.Random(0).sample(range(len(records)), len(records))
    donors = dict(zip(order, order[1:] + order[:1], strict=True))
    return [
        replace(record, **{name: getattr(records[donors[at]], name) for name in _MOVED})
        for at, record in enumerate(records)
    ]
