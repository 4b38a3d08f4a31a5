"""How often the gate promotes a personal adapter, in simulation: python -m bench.promotions

Commits differ in size and in how well they can be foreseen, and each adapter has its own luck with
each commit. The new adapter is also surer of itself, which alone must not count as a gain.
"""

import argparse

import numpy as np

from burnish_trainer.evaluation.savings import PLACES_A_LOOK, THRESHOLDS, is_clear, savings

_LOOKS_A_PLACE = 3
_MAX_OF_A_CLUSTER = 25


def cluster_counts(chance, places, gain):
    """Both adapters' counts. The new one's right suggestions are longer by `gain`."""
    size = places * _LOOKS_A_PLACE
    odds, keys = chance.normal(chance.normal(0.5, 0.7), 1.5, size), chance.geometric(0.15, size) + 1
    luck, both = chance.random(size), []
    for boldness, worth in ((0.0, 1.0), (0.5, 1 + gain)):
        own = odds + chance.normal(0, 0.2) + chance.normal(0, 0.5, size)
        is_right = luck < 1 / (1 + np.exp(-own))
        shown = 1 / (1 + np.exp(-own - boldness)) >= np.array(THRESHOLDS)[:, None]
        saved, wrong = shown @ (is_right * (keys - 1)), shown @ (~is_right * keys)
        both.append(worth * np.stack([saved, wrong], 1))
    return np.array(both)


def trial(chance, most, gain):
    """Whether the new adapter is promoted, and after how many places."""
    pairs, places, looked = [], 0, 0
    while places < most:
        size = min(_MAX_OF_A_CLUSTER, chance.geometric(0.08))
        pairs.append(cluster_counts(chance, size, gain))
        places += size
        if places - looked >= PLACES_A_LOOK:
            looked = places
            if is_clear(pairs, places):
                break
    return savings(pairs, places).low > 0, places


def promoted_share(most, gain, trials):
    chance = np.random.default_rng(0)
    return np.mean([trial(chance, most, gain) for _ in range(trials)], axis=0)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--trials", type=int, default=1000)
    trials = parser.parse_args().trials
    print("held out   gain  promoted  places used")
    for most, gain in [(100, 0), (200, 0), (1000, 0), (200, 0.1), (1000, 0.1), (1000, 0.2)]:
        share, used = promoted_share(most, gain, trials)
        print(f"{most:>8} {gain:>6.0%} {share:>9.1%} {used:>12.0f}", flush=True)


if __name__ == "__main__":
    main()
