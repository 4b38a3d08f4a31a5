"""Burnish's interface as it is now, one fact a line. Run as a module, it prints them."""

import contextlib
import inspect
import io
import json
import re
from dataclasses import MISSING, fields
from enum import EnumType
from importlib.metadata import entry_points
from pathlib import Path
from typing import Literal, get_args, get_origin, get_type_hints

from typer.main import get_command

import burnish
from burnish.feedback.record import Outcome, Record
from burnish.project.scored import Scored
from burnish.project.settings import KEYS
from burnish.quality.model.finding import DIMENSIONS, WEIGHTS
from burnish.quality.model.options import Thresholds
from burnish.quality.rules.catalogue import all_rules
from burnish.registry.model_catalogue import CATALOGUE
from burnish.registry.server_file import ServerAddress
from burnish.registry.shipped import PACKAGED
from burnish.reports.json import render
from burnish_lsp.transport.settings import FIELDS
from burnish_server.service import app
from burnish_server.service import editor_routes as editor
from burnish_server.service import infill_route as infill
from burnish_server.service import openai_routes as openai
from burnish_trainer.data.problems.problem import Problem
from burnish_trainer.recipe import Recipe, Weights

ROOT = Path(__file__).parents[2]
BODIES = {
    "/v1/completions": openai.CompletionBody,
    "/infill": infill.InfillBody,
    "/burnish/suggest": editor.SuggestBody,
    "/burnish/prepare": editor.PrepareBody,
    "/burnish/model": editor.ModelBody,
}


def python():
    yield from (f"python burnish.{name}" for name in burnish.__all__ if name in dir(burnish))
    for function in (burnish.score, burnish.quality_reward):
        name = f"python burnish.{function.__name__}"
        parameters = inspect.signature(function).parameters.values()
        named = [each for each in parameters if each.kind is not each.VAR_KEYWORD]
        for place, each in enumerate(named):
            yield f"{name} parameter {place} {each.name} {each.kind.name.lower()}"
        yield f"{name} needs {' '.join(each.name for each in named if each.default is each.empty)}"
        if len(named) < len(parameters):
            yield f"{name} takes any keyword"
    report = burnish.score("def load(text):\n    return eval(text)\n")
    [written] = json.loads(render([Scored(report)]))["files"]
    for kind, thing, as_json in [
        ("report", report, written),
        ("function", report.functions[0], written["functions"][0]),
        ("finding", report.findings[0], written["findings"][0]),
    ]:
        for name, value in as_json.items():
            yield f"json {kind} {name} {type(value).__name__}"
            yield f"attribute {kind} {name} {type(getattr(thing, name)).__name__}"


def commands():
    for point in entry_points(group="burnish.commands"):
        command = point.load()
        if inspect.isfunction(command):
            yield from _argparse_command(point.name, command)
        else:
            yield from _typer_command(point.name, get_command(command))


def _argparse_command(name, command):
    with contextlib.redirect_stdout(io.StringIO()) as text, contextlib.suppress(SystemExit):
        command(["--help"])
    yield f"command {name}"
    plain = re.sub(r"\x1b\[[\d;]*m", "", text.getvalue())
    for usage in re.findall(r"(?m)^  (-\S+(?: \S+)*)", plain):
        value = " VALUE" if re.search(r" [A-Z{]", usage) else ""
        for flag in set(re.findall(r"(?<![\w-])--?[a-z][\w-]*", usage)) - {"-h", "--help"}:
            yield f"command {name} {flag}{value}"
            for choices in re.findall(r"\{(.+)\}", usage):
                yield from (f"command {name} {flag} {choice}" for choice in choices.split(","))


def _typer_command(name, command):
    if hasattr(command, "commands"):
        for inner, each in command.commands.items():
            yield from _typer_command(f"{name} {inner}", each)
        return
    options = [each for each in command.params if each.opts[0].startswith("-")]
    needed = sum(each.required for each in command.params)
    for count in range(needed, max(needed, len(command.params) - len(options)) + 1):
        yield f"command {name}{' ARGUMENT' * count}"
    kinds = get_type_hints(command.callback)
    for option in options:
        for flag in (*option.opts, *option.secondary_opts):
            yield f"command {name} {flag}{'' if option.is_flag else ' VALUE'}"
            yield from (f"command {name} {flag} {value}" for value in _choices(kinds[option.name]))


def _choices(kind):
    if isinstance(kind, EnumType):
        return [member.value for member in kind]
    return get_args(kind) if get_origin(kind) is Literal else []


def routes():
    for route in app.routes():
        yield from (f"route {method} {route.path}" for method in route.methods - {"HEAD"})
    for path, body in BODIES.items():
        schema = body.model_json_schema()
        yield f"body {path} needs {' '.join(sorted(schema['required']))}"
        yield from (f"body {path} takes {name}" for name in _keys(schema, schema.get("$defs")))


def _keys(schema, definitions, above=""):
    """The keys that a JSON schema allows, each after those of the objects around it."""
    if reference := schema.get("$ref"):
        schema = definitions[reference.rpartition("/")[2]]
    for inner in filter(None, [schema.get("items"), *schema.get("anyOf", ())]):
        yield from _keys(inner, definitions, above)
    for key, inner in schema.get("properties", {}).items():
        yield above + key
        yield from _keys(inner, definitions, f"{above}{key}.")


def _in_source(pattern, *tops):
    files = [file for top in tops for file in (ROOT / top).rglob("*.py")]
    return {name for file in files for name in re.findall(pattern, file.read_text("utf-8"))}


def editors():
    yield from (f"lsp {name}" for name in _in_source(r'"(burnish/\w+)"', "lsp"))
    yield from (f"lsp {name}" for name in _in_source(r'(?m)^[A-Z_]+ = "(burnish\.\w+)"', "lsp"))
    for key, entry in FIELDS.items():
        yield f"setting editor {key} = {json.dumps(entry.default)}"
    offered = json.loads((ROOT / "vscode-extension" / "package.json").read_bytes())["contributes"]
    yield from (f"vscode {each['command']}" for each in offered["commands"])
    for key, about in offered["configuration"]["properties"].items():
        yield f"setting vscode {key} = {json.dumps(about['default'])}"


def settings():
    yield from (f"setting project {key}" for key in KEYS)
    yield from (f"setting threshold {each.name.replace('_', '-')}" for each in fields(Thresholds))
    yield from (f"setting recipe {key}" for key in Recipe.model_fields)
    yield from (f"setting recipe rewards.{key}" for key in Weights.model_fields)
    names = _in_source(r'"(BURNISH_\w+)"', "core", "server", "lsp", "trainer")
    yield from (f"environment {name}" for name in names)


def names():
    yield from (f"name rule {rule}" for rule in all_rules())
    yield from (f"name code {code}" for rule in all_rules().values() for code in rule.codes)
    yield from (f"name adapter {folder.name}" for folder in PACKAGED.iterdir())
    yield from (f"name model {model}" for model in CATALOGUE)
    yield from (f"name dimension {dimension}" for dimension in DIMENSIONS)
    yield from (f"name severity {severity}" for severity in WEIGHTS)
    yield from (f"name outcome {outcome}" for outcome in get_args(Outcome))


def formats():
    for name, kind in {
        "feedback": Record,
        "server.json": ServerAddress,
        "problem": Problem,
    }.items():
        yield from (f"format {name} {field.name}" for field in fields(kind))
    needed = sorted(field.name for field in fields(Problem) if field.default is MISSING)
    yield f"format problem needs {' '.join(needed)}"


def interface():
    parts = python, commands, routes, editors, settings, names, formats
    return {fact for part in parts for fact in part()}


if __name__ == "__main__":
    print(*sorted(interface()), sep="\n")
