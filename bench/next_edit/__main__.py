"""Replays commits that repeat a change, and counts the next edits that were right.

    python -m bench.next_edit [--commits N] [--show] REPOSITORY...

A typist makes each commit key by key: its signatures first, then each file from the top. After each
line it looks for a next edit. One is right if the commit makes that very edit; the typist then
presses Tab, and otherwise Escape. "Found" is the share of a commit's repeats, each change's first
place aside, that did not have to be typed. --show prints what was wrong and what was missed.
"""

import argparse
from collections import Counter
from itertools import islice
from pathlib import Path

from bench.next_edit.changes import is_on_the_way, steps
from bench.next_edit.commits import repeating_commits
from burnish.next_edit.intent import TypedEdit
from burnish.next_edit.predictor import Predictor, nearest_first

KINDS = ("rename", "parameter", "repeat")


class Typist:
    def __init__(self, commit, show):
        self.commit, self.show = commit, show
        self.texts = dict(commit.before)
        self.predictor = Predictor(self)
        self.counts, self.typed = Counter(), Counter()

    def text(self, file):
        return self.texts[file]

    def saved(self, file):
        return self.commit.before[file]

    def beside(self, edit):
        return [(path, path) for path in nearest_first(self.texts, edit.path)]

    def replay(self):
        for only_signatures in (True, False):
            for file, wanted in self.commit.after.items():
                while step := self._next_step(file, wanted, only_signatures):
                    self._make(file, step)
                    self._take_offers()
        for change, count in self.commit.repeated.items():
            found = min(max(count - self.typed[change], 0), count - 1)
            self.counts.update(repeats=count - 1, found=found)
            if self.show and count - found > 2:
                print(f"  missed {count - 1 - found} in {self.commit.id[:9]}: {change}"[:200])
        return self.counts

    def _next_step(self, file, wanted, only_signatures):
        left = steps(self.texts[file], wanted)
        return next((it for it in left if it.is_signature or not only_signatures), None)

    def _make(self, file, step):
        self.typed += step.changes()
        if not step.is_typed:
            self._put(file, step.start, step.start + len(step.old), step.new)
            return
        for start, end, text in reversed(list(step.spans())):
            at = step.start + start
            self._put(file, at, step.start + end, text[:1])
            for count, key in enumerate(text[1:], 1):
                self._put(file, at + count, at + count, key)

    def _put(self, file, start, end, text):
        before = self.texts[file]
        self.texts[file] = before[:start] + text + before[end:]
        self.predictor.changed(TypedEdit(file, file, self.commit.index, before, self.texts[file]))

    def _take_offers(self):
        while offer := self.predictor.next_edit():
            wanted = self.commit.after.get(offer.file, offer.text)
            self.counts[offer.kind, "shown"] += 1
            if not is_on_the_way(offer.text, offer.result, wanted):
                self._report(offer)
                self.predictor.dismiss()
                return
            self.counts[offer.kind, "right"] += 1
            self._put(offer.file, offer.change.start, offer.change.end, offer.change.text)

    def _report(self, offer):
        if self.show:
            text, change = offer.text, offer.change
            lead = text[: change.start].rpartition("\n")[2].lstrip()
            line = f"{lead}[{text[change.start : change.end]} => {change.text}]"
            line += text[change.end :].partition("\n")[0]
            print(f"  wrong {offer.kind} in {self.commit.id[:9]} {offer.file}: {line!r}"[:250])


def share(part, whole):
    return f"{part} of {whole} ({part / max(whole, 1):.1%})"


def summary(name, counts):
    def right(*kinds):
        return share(*(sum(counts[kind, it] for kind in kinds) for it in ("right", "shown")))

    found = share(counts["found"], counts["repeats"])
    print(f"{name}: {counts['commits']} commits, right {right(*KINDS)}, found {found}")
    print("  " + ", ".join(f"{kind} {right(kind)}" for kind in KINDS), flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("repositories", nargs="+", type=Path)
    parser.add_argument("--commits", type=int, default=100, help="the newest so many of each")
    parser.add_argument("--show", action="store_true")
    options = parser.parse_args()
    total = Counter()
    for repository in options.repositories:
        counts = Counter()
        for commit in islice(repeating_commits(repository), options.commits):
            counts += Typist(commit, options.show).replay() + Counter(commits=1)
        summary(repository.name, counts)
        total += counts
    summary("all", total)


if __name__ == "__main__":
    main()
