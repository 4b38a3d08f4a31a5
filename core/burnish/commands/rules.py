"""`burnish rules`."""

from dataclasses import asdict
from typing import Annotated

import typer

from burnish.commands.printing import JsonFlag, say_json
from burnish.quality.model.finding import DIMENSIONS, WEIGHTS
from burnish.quality.model.rule import Rule

app = typer.Typer(add_completion=False)


@app.command()
def rules(
    rule: Annotated[
        str | None, typer.Argument(help="A rule's id, or a ruff, bandit or ty code.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """List the rules, or explain one."""
    from burnish.quality.rules.catalogue import all_rules, rule_named

    if rule is None and as_json:
        say_json([asdict(each) for each in all_rules().values()])
    elif rule is None:
        _list(list(all_rules().values()))
    elif as_json:
        say_json(asdict(rule_named(rule)))
    else:
        _explain(rule_named(rule))


def _list(every: list[Rule]) -> None:
    width = max(len(rule.id) for rule in every)
    gravest_first = sorted(every, key=lambda rule: -WEIGHTS[rule.severity])
    for dimension in DIMENSIONS:
        print(dimension.capitalize())
        for rule in gravest_first:
            if rule.dimension == dimension:
                print(f"  {rule.id:<{width}}  {rule.severity:<8}  {rule.what}")
        print()
    print(f"{len(every)} rules. `burnish rules RULE` explains one.")


def _explain(rule: Rule) -> None:
    from rich.console import Console
    from rich.markdown import Markdown

    from burnish.quality.manual import describe

    console = Console()
    if console.is_terminal:
        console.print(Markdown(describe(rule)))
    else:
        print(describe(rule), end="")
