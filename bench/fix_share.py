"""The share of findings for which an edit passes the check. It changes and runs nothing.

python -m bench.fix_share FOLDER... [--rule ID]... [--security] [--show]

Each finding is asked about as the editor would. --show prints the edits, and why others failed.
"""

import argparse
import logging
from collections import Counter
from pathlib import Path

from burnish.index.project import IndexView
from burnish.project.edit_context import context_for
from burnish.project.live_index import LiveIndex
from burnish.project.references import References
from burnish.project.roots import project_of
from burnish.project.scoring import score_paths
from burnish.project.sources import parse_source
from burnish.project.warm import collecting_seldom
from burnish.quality.edits.check import check_edit
from burnish.quality.edits.sources import checked_edits, proposals
from burnish.quality.edits.subject import Subject
from burnish.quality.rules.catalogue import all_rules
from burnish.reports.diff import unified


def subjects(folder, rules=()):
    """Each file that has findings, of some rules if they are named."""
    project = project_of(folder, [folder])
    index, references = LiveIndex(project).update({}, 0), References(project.root)
    for scored in score_paths([folder]):
        if not scored.report.error and any(
            not rules or it.rule in rules for it in scored.report.findings
        ):
            code = parse_source(scored.path.read_bytes(), scored.path).code
            context = context_for(scored.path, project.root, references, {})
            yield (
                scored.path,
                Subject(code, context, IndexView(index, project.name_of(scored.path))),
            )


def show(path, subject, finding, edit):
    print(f"## {finding.rule} {path}:{finding.line} {finding.message}")
    if edit:
        print(unified(path.name, subject.text.encode(), edit.after.text.encode()).decode())
        return
    reasons = {
        getattr(check_edit(subject, it), "reason", "misses it")
        for it in proposals(subject, finding)
    }
    print("NONE", *reasons, "|", subject.module.source.lines[finding.line - 1].strip())


def share(part, whole):
    return f"{part} of {whole} ({part / max(whole, 1):.1%})"


@collecting_seldom()
def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", metavar="FOLDER", type=Path)
    parser.add_argument("--rule", action="append", default=[])
    parser.add_argument("--security", action="store_true", help="only the rules of that dimension")
    parser.add_argument("--show", action="store_true")
    options = parser.parse_args()
    if options.security:
        options.rule += [it.id for it in all_rules().values() if it.dimension == "security"]
    if options.show:
        logging.basicConfig()
        logging.getLogger("burnish.quality.edits").setLevel(logging.DEBUG)
    found, edited = Counter(), Counter()
    for folder in options.folders:
        for path, subject in subjects(folder.resolve(), options.rule):
            for finding in subject.report.findings:
                if options.rule and finding.rule not in options.rule:
                    continue
                edit = next(checked_edits(subject, finding), None)
                is_grave = finding.dimension == "security" and finding.severity not in (
                    "info",
                    "low",
                )
                groups = ["all", folder.name, f"  {finding.rule}"]
                groups += [
                    "security, medium or worse",
                    f"  {finding.rule}, medium or worse",
                ] * is_grave
                found.update(groups)
                if edit:
                    edited.update([*groups, "safe" if edit.safe else "unsafe"])
                    edited["gone"] += not edit.proposal.function
                if options.show:
                    show(path, subject, finding, edit)
    for group in sorted(found, key=lambda it: (it[0] == " ", "worse" in it, -found[it])):
        print(f"{group:<45}{share(edited[group], found[group])}")
    print(
        f"Of those with an edit, {edited['gone']} have a fix and the rest a refactoring.", end=" "
    )
    print(f"{edited['safe']} are safe.")


if __name__ == "__main__":
    main()
