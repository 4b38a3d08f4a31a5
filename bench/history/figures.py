"""Totals over hunks, with intervals from resampling their commits."""

import numpy as np

from burnish_trainer.evaluation.savings import resampled, saved_at_noise

HEADING = f"{'':<28}{'lines':>6}{'shown':>7}{'right':>18}{'saved':>22}{'wrong for each saved':>24}"
_ROUNDS = 2000


def row(name, tallies):
    """One line under `HEADING`."""
    right = _ratio(tallies, "right", tallies, "shown", ".0%")
    saved = _ratio(tallies, "saved", tallies, "characters", ".1%")
    noise = _ratio(tallies, "wrong", tallies, "saved", ".2f")
    lines, shown = (_column(tallies, key).sum() for key in ("lines", "shown"))
    return f"{name[-27:]:<28}{lines:>6}{shown:>7}{right:>18}{saved:>22}{noise:>24}"


def gain(before, after):
    """Characters saved by `after`, as a multiple of those of `before` on the same commits."""
    earlier = {tally["commit"]: tally for tally in before}
    shared = [tally for tally in after if tally["commit"] in earlier]
    return _ratio(shared, "saved", [earlier[it["commit"]] for it in shared], "saved", ".2f")


def gain_at_noise(before, after, noise):
    """The same at one noise. Each run has, by commit, its tallies at every threshold."""
    shared = [commit for commit in after if commit in before]
    pairs = np.array(
        [
            [[(it["saved"], it["wrong"]) for it in run[commit]] for run in (before, after)]
            for commit in shared
        ],
        dtype=float,
    )
    (old, new), drawn = saved_at_noise(pairs.sum(axis=0), noise), resampled(pairs, noise)
    low, high = np.percentile(drawn[:, 1] / drawn[:, 0], [2.5, 97.5])
    lines, typed = (sum(after[it][0][key] for it in shared) for key in ("lines", "characters"))
    return (
        f"{new / old:.3f} ({low:.3f}-{high:.3f}) times as much at noise {noise}, on {lines} lines: "
        f"{old / typed:.1%} to {new / typed:.1%}"
    )


def _column(tallies, key):
    return np.array([tally[key] for tally in tallies], dtype=int)


def _ratio(above, above_key, below, below_key, style):
    top, bottom = _column(above, above_key), _column(below, below_key)
    if not bottom.sum():
        return "-"
    drawn = np.random.default_rng(0).integers(len(top), size=(_ROUNDS, len(top)))
    ratios = top[drawn].sum(axis=1) / np.maximum(1, bottom[drawn].sum(axis=1))
    low, high = np.percentile(ratios, [2.5, 97.5])
    return f"{top.sum() / bottom.sum():{style}} ({low:{style}}-{high:{style}})"
