"""On a finding: why it matters and how to fix it. On a `def`: what its score is made of."""

import re
from collections.abc import Iterator

from lsprotocol import types

from burnish.quality.model.figures import penalty
from burnish.quality.model.finding import Finding, worst_first
from burnish.quality.model.report import FunctionScore
from burnish.quality.rules.catalogue import find_rule
from burnish_lsp.features.markup import Markdown, PlainText
from burnish_lsp.features.wording import LAST_JUDGED, cwe_url, since_commit, what
from burnish_lsp.scores.scoreboard import Scoreboard
from burnish_lsp.scores.view import View
from burnish_lsp.transport.documents import Document
from burnish_lsp.transport.server import BurnishServer

MAX_RULES = 3
MAX_LISTED = 12
_HEADER = re.compile(r"\s*(?:async\s+)?def\s+\w+")


class Hover:
    """Made during `initialize`."""

    def __init__(self, server: BurnishServer, scores: Scoreboard) -> None:
        self._server = server
        self._scores = scores
        formats = server.client_can("text_document.hover.content_format") or ["markdown"]
        # The client lists them in the order that it prefers.
        best = next((kind for kind in formats if kind in ("markdown", "plaintext")), None)
        self._markup = Markdown() if best == "markdown" else PlainText()
        server.on(types.TEXT_DOCUMENT_HOVER, self._hover)

    async def _hover(self, params: types.HoverParams) -> types.Hover | None:
        asked = await self._scores.view_as_asked(params.text_document.uri)
        if asked is None:
            return None
        view, document = asked
        place = self._server.positions.place(document.lines, params.position)
        findings = {f.rule: f for f in worst_first(view.drawn_between(document, place, place))}
        blocks: list[str] = []
        if function := _function_at(view, document, *place):
            blocks += _explain_score(self._markup, view, function)
        for finding in list(findings.values())[:MAX_RULES]:
            blocks += _explain_finding(self._markup, finding)
        if not blocks:
            return None
        return types.Hover(types.MarkupContent(self._markup.kind, "\n\n".join(blocks)))


def _function_at(view: View, document: Document, line: int, column: int) -> FunctionScore | None:
    header = _HEADER.match(document.lines[line - 1])
    if header is None or column > header.end() + 1:
        return None
    line = view.module.line_of(document.uri, line)
    return next((function for function in view.report.functions if function.line == line), None)


def _explain_finding(markup: PlainText, finding: Finding) -> Iterator[str]:
    title = what(finding)
    facts = [markup.text(f"{finding.severity} · {finding.dimension} · `{finding.rule}`")]
    if finding.cwe:
        facts.append(markup.link(f"CWE-{finding.cwe}", cwe_url(finding.cwe)))
    yield " · ".join([markup.strong(f"Burnish: {title}"), *facts])
    if rule := find_rule(finding.rule):
        yield markup.text(rule.why)
        yield "A fixed example:"
        yield markup.python(rule.good)


def _explain_score(markup: PlainText, view: View, function: FunctionScore) -> Iterator[str]:
    facts = [markup.strong(f"Burnish: `{function.name}` scores {function.score} of 100")]
    if function.line in view.stale:
        facts.append(LAST_JUDGED)
    if change := view.function_changes().get(function.line):
        facts.append(since_commit(change))
    yield " · ".join(facts)
    if function.line in view.stale:
        yield "It has been edited since, and is judged again once the file parses."
        return
    findings = worst_first(view.findings_by_function()[function.line])
    if not findings:
        yield "It has no findings."
        return
    items = [_item(markup, view, finding) for finding in findings[:MAX_LISTED]]
    if len(findings) > MAX_LISTED:
        items.append(f"- and {len(findings) - MAX_LISTED} more")
    yield "\n".join(items)
    weight = penalty(findings)
    yield f"Its findings weigh {weight:g}, and its score is 100 / (1 + {weight:g} / 10)."


def _item(markup: PlainText, view: View, finding: Finding) -> str:
    line = view.module.locate(finding.line)[1]
    weight = f"{finding.dimension}, {finding.severity}, weighs {finding.weight:.3g}"
    return "- " + markup.text(f"Line {line}: {what(finding)} ({weight})")
