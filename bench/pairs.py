"""How often the score prefers a fixed module to its weak twin, beside all of ruff.

python bench/pairs.py bench/pairs/development [--details]
"""

import argparse
import json
import subprocess
import sys
import tempfile
import tomllib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import burnish
from burnish.quality.model.finding import DIMENSIONS, WEIGHTS


@dataclass(frozen=True)
class Pair:
    dimension: str
    name: str
    weakness: str
    weak: str
    fixed: str


@dataclass(frozen=True)
class Result:
    """One tool's view of a pair. `alarms` are the findings in the fixed module that count."""

    pair: Pair
    weak: float
    fixed: float
    alarms: tuple[str, ...]

    @property
    def outcome(self) -> str:
        if self.fixed == self.weak:
            return "tie"
        return "win" if self.fixed < self.weak else "loss"


def read_pairs(folder: Path) -> list[Pair]:
    return [
        Pair(dimension, **fields)
        for dimension in DIMENSIONS
        for fields in tomllib.loads((folder / f"{dimension}.toml").read_text("utf-8"))["pair"]
    ]


def by_burnish(pair: Pair) -> Result:
    weak, fixed = burnish.score(pair.weak), burnish.score(pair.fixed)
    if weak.penalty is None or fixed.penalty is None:
        sys.exit(f"A {pair.dimension} pair was not judged: {weak.error or fixed.error}")
    alarms = [
        found.rule for found in fixed.findings if WEIGHTS[found.severity] >= WEIGHTS["medium"]
    ]
    return Result(pair, weak.penalty, fixed.penalty, tuple(alarms))


def ruff_codes(sources: Sequence[str]) -> list[list[str]]:
    codes: list[list[str]] = [[] for _ in sources]
    with tempfile.TemporaryDirectory() as folder:
        # Without this file, every module is blamed for lying outside a package.
        Path(folder, "__init__.py").write_text('"""Pairs."""\n', "utf-8")
        paths = [Path(folder, f"module_{index}.py") for index in range(len(sources))]
        for path, source in zip(paths, sources, strict=True):
            path.write_text(source, "utf-8")
        options = [
            "--isolated",
            "--no-cache",
            "--exit-zero",
            "--select=ALL",
            "--output-format=json",
        ]
        command = [sys.executable, "-m", "ruff", "check", *options, *paths]
        output = subprocess.run(command, capture_output=True, check=True, timeout=120).stdout
    for found in json.loads(output):
        codes[int(Path(found["filename"]).stem.removeprefix("module_"))].append(found["code"])
    return codes


def by_ruff(pairs: Sequence[Pair]) -> list[Result]:
    weak = ruff_codes([pair.weak for pair in pairs])
    fixed = ruff_codes([pair.fixed for pair in pairs])
    return [
        Result(pair, len(before), len(after), tuple(after))
        for pair, before, after in zip(pairs, weak, fixed, strict=True)
    ]


def tally(results: Sequence[Result], dimension: str) -> str:
    chosen = [result for result in results if dimension in {"all", result.pair.dimension}]
    counts = Counter(result.outcome for result in chosen)
    alarmed = sum(bool(result.alarms) for result in chosen)
    return (
        f"{counts['win']:>5}{counts['tie']:>5}{counts['loss']:>7}"
        f"{counts['win'] / len(chosen):>6.0%}{alarmed / len(chosen):>9.1%}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description="Score pairs of weak and fixed modules.")
    parser.add_argument("folder", type=Path, help="holds one DIMENSION.toml for each dimension")
    parser.add_argument("--details", action="store_true", help="name the pairs that were missed")
    arguments = parser.parse_args()
    try:
        pairs = read_pairs(arguments.folder)
    except (OSError, tomllib.TOMLDecodeError) as error:
        parser.error(f"cannot read the pairs in {arguments.folder}: {error}")
    ours, peer = [by_burnish(pair) for pair in pairs], by_ruff(pairs)

    columns = " wins ties losses   won  flagged"
    print(f"{'':16}{'Burnish':^32}    {'ruff --select ALL':^32}")
    print(f"{'':16}{columns}    {columns}")
    for dimension in (*DIMENSIONS, "all"):
        print(f"{dimension:16}{tally(ours, dimension)}    {tally(peer, dimension)}")
    print("\nFlagged: fixed modules with a finding of medium or worse.")
    print("Ruff has no severities, so each of its findings weighs 1 and any of them flags.")
    if arguments.details:
        for result in ours:
            label = f"{result.pair.dimension}/{result.pair.name}"
            if result.outcome != "win":
                print(f"{result.outcome:8}{label}: {result.pair.weakness}")
            if result.alarms:
                print(f"flagged {label}: {', '.join(result.alarms)}")


if __name__ == "__main__":
    main()
