"""A run as one page. It has no script and loads nothing."""

from collections.abc import Iterator
from html import escape
from importlib.resources import files

from burnish.registry.adapter_folder import Adapter
from burnish.reports.page_head import PAGE_HEAD
from burnish.wording import counted
from burnish_trainer.evaluation.measurements import Measurement, Row
from burnish_trainer.reporting.curves import curve
from burnish_trainer.reporting.excerpts import own_lines, readable, surroundings
from burnish_trainer.reporting.history import Metrics, Samples
from burnish_trainer.training.run_folder import Run

_OTHER_CURVES = {
    "reward": "Weighted sum",
    "completions/mean_length": "Length in tokens",
    "entropy": "Entropy",
    "imitation_loss": "Supervised loss",
}
_GATE_FIGURES = {
    "earned": "Quality times correctness",
    "correctness": "Correctness",
    "saved": "Characters saved",
    "wrong": "Wrong characters",
    "quality": "Quality",
}


def render(run: Run, adapter: Adapter | None, metrics: Metrics, samples: Samples) -> str:
    """The page, in ASCII, so that it is right whatever encoding it is saved in."""
    sheets = [files("burnish.reports") / "report.css", files(__package__) / "run.css"]
    style = "".join(sheet.read_text("utf-8") for sheet in sheets)
    parts = [
        f"{PAGE_HEAD}<title>Burnish run {_text(run.id)}</title>",
        f"<style>\n{style}</style>\n</head>\n<body>",
        f"<h1>Run {_text(run.id)}</h1>",
        f"<p>A {_text(run.recipe.kind)} run on {_text(run.model)}: {counted(run.step, 'step')} in "
        f"{run.seconds / 60:.1f} minutes, on {counted(run.visited, 'example')}.</p>",
        *_verdict(run, adapter),
        "<h2>Rewards in training</h2>",
        *_curves(run, metrics),
        "<h2>Before and after</h2>",
        *_samples(run, samples),
        "<h2>Recipe</h2>",
        *_recipe(run),
        "</body>\n</html>\n",
    ]
    return "\n".join(parts).encode("ascii", "xmlcharrefreplace").decode()


def _text(value: object) -> str:
    return escape(readable(str(value)))


def _verdict(run: Run, adapter: Adapter | None) -> Iterator[str]:
    gate = (adapter.gate if adapter else None) or {}
    state = {True: "promoted", False: "refused"}.get(gate.get("promoted", ""), "")
    said = run.result or "This run has not reached the gate. It is going on, or it was stopped."
    yield f'<section class="verdict {state}"><h3>The gate\'s verdict</h3>'
    yield f"<p>{_text(said)}</p></section>"
    yield '<div class="figures">'
    for key, label in _GATE_FIGURES.items():
        if change := gate.get(key):
            yield _figure(label, change["before"], change["after"], change["low"], change["high"])
    yield "</div>"


def _figure(label: str, before: float, after: float, low: float, high: float) -> str:
    return (
        f"<div><span>{_text(label)}</span><b>{before:.2f} → {after:.2f}</b>"
        f"<span>Change, at 95%: {low:+z.2f} to {high:+z.2f}</span></div>"
    )


def _curves(run: Run, metrics: Metrics) -> Iterator[str]:
    if not metrics:
        yield "<p>No step has been saved.</p>"
        return
    yield "<p class=note>Dots are steps on training tasks, and the line is their moving mean.</p>"
    yield '<div class="curves">'
    titles = {
        f"rewards/{name}/mean": f"{name.capitalize()}, weight {weight:g}"
        for name, weight in run.recipe.rewards
    }
    for key, title in (titles | _OTHER_CURVES).items():
        if points := [(step, row[key]) for step, row in metrics.items() if key in row]:
            yield curve(title, points)
    yield "</div>"


def _samples(run: Run, samples: Samples) -> Iterator[str]:
    if not samples.rows:
        yield f"<p>There are no samples. {_text(samples.reason)}</p>"
        return
    same = [row for row in samples.rows if row.measured[0].text == row.measured[1].text]
    yield (
        f"<p class=note>{len(samples.rows)} of the {len(run.held_out)} held-out tasks, drawn at "
        f"random. Before is {_text(samples.before)}, and after is {_text(run.adapter)}.</p>"
    )
    yield from (
        _sample(row) for row in samples.rows if row.measured[0].text != row.measured[1].text
    )
    if same:
        yield f"<details><summary>{counted(len(same), 'task')} with no change</summary>"
        yield from map(_sample, same)
        yield "</details>"


def _sample(row: Row) -> str:
    task = row.task
    above, below = map(escape, surroundings(task.context))
    title, wanted = (task.id, "Reference") if task.tests else (task.context.path, "Kept")
    before, after = row.measured
    return (
        f"<section><h3>{_text(title)}</h3>"
        f'<pre class="code">{above}<mark class="gap" title="The gap">   </mark>{below}</pre>'
        '<div class="examples">'
        + _filled(row, before.text, "Before", before)
        + _filled(row, after.text, "After", after)
        + _filled(row, task.kept, wanted)
        + "</div></section>"
    )


def _caption(title: str, result: Measurement | None) -> str:
    if result is None:
        return f"<b>{_text(title)}</b>"
    tone = "high" if result.tested and result.right == 0 else "medium" if result.rules else "low"
    return f'<b>{_text(title)}</b> <span class="{tone}">{_text(result.summary)}</span>'


def _filled(row: Row, text: str, title: str, result: Measurement | None = None) -> str:
    before, after = own_lines(row.task.context)
    code = f"{escape(before)}<mark>{_text(text)}</mark>{escape(after)}" if text else "(nothing)"
    return f"<figure><figcaption>{_caption(title, result)}</figcaption><pre>{code}</pre></figure>"


def _recipe(run: Run) -> Iterator[str]:
    facts = {
        "Model": run.model,
        "Started from": run.parent or "the base model",
        "Adapter": run.adapter or "none",
        "Tasks": f"{len(run.train):,} to train on, {len(run.held_out):,} held out",
        "Data digest": run.digest,
        **{name.replace("_", " ").capitalize(): value for name, value in run.hardware.items()},
    }
    yield f'<section class="examples recipe"><pre>{_text(run.recipe.as_toml())}</pre><table>'
    yield from (
        f"<tr><td>{_text(name)}</td><td>{_text(it)}</td></tr>" for name, it in facts.items()
    )
    yield "</table></section>"
