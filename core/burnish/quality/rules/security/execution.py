"""Data that gets run, as Python or by a shell."""

import ast
import re
from collections.abc import Sequence

from burnish.index.summary import Danger, Trust
from burnish.quality.model.rule import Rule
from burnish.quality.rules.check import Flag, Flags, on_call
from burnish.quality.rules.security.severity import severity_of
from burnish.quality.semantic.calls import Call, call_at
from burnish.quality.semantic.effects import SHELLS, SUBPROCESS
from burnish.quality.semantic.names import constant_of
from burnish.quality.semantic.scope import UNKNOWN, Scope
from burnish.quality.semantic.taint.trust import evidence_for, evidence_of, trust_of, value_at
from burnish.quality.semantic.taint.values import Value
from burnish.quality.semantic.templates import is_quoted_by_hand, literal_text, template_of
from burnish.quality.semantic.words import mentions, table

CODE = Rule(
    "code-injection",
    "security",
    "high",
    95,
    codes=("S307", "S102", "B307", "B102"),
    what="text run as code",
    why="Whoever controls the text controls the process. Parse it with `ast.literal_eval` or "
    "`json.loads`, or look the action up in a table.",
    bad="def parse(text):\n    return eval(text)\n",
    good="import ast\n\n\ndef parse(text):\n    return ast.literal_eval(text)\n",
)


_NAMESPACES = table("globals globs globalns")
_HELD_NAMESPACES = _NAMESPACES | table("locals namespace dict")
_DEFINITION = re.compile(r"\s*(?:(?:def|class) \w*|(?:def \w+\(|lambda )[\w, *]*)\0")


def _is_interpreter(scope: Scope, call: Call) -> bool:
    """Whether the code runs among its caller's globals, as in a debugger or an importer."""
    space = call.argument(1, "globals")
    if space is not None and isinstance(held := scope.follow(space), ast.Attribute):
        return mentions(held.attr, _HELD_NAMESPACES)
    found = scope.definitions(space)[1] if isinstance(space, ast.Name) else []
    return any(
        mentions(it.name, _NAMESPACES)
        if it.kind == "parameter"
        else isinstance(it.value, ast.Attribute) and mentions(it.value.attr, _HELD_NAMESPACES)
        for it in found
    )


def _is_generator(scope: Scope, call: Call) -> bool:
    """Whether the code is a definition that is written out here, to be given its names."""
    return bool(call.args and _DEFINITION.match(literal_text(scope, call.args[0])))


@on_call(CODE, "eval exec")
def _evaluated(scope: Scope, call: Call) -> Flags:
    code = call.argument(0, "source")
    trust, flow = evidence_of(scope, code, Danger.CODE)
    if trust is Trust.OWN and trust_of(scope, code, 0) is Trust.OWN:
        trust = Trust.UNKNOWN  # It was not checked, and state or settings can hold anything.
    message = f"`{call.name}` runs its argument as code."
    is_meant = trust < Trust.OUTSIDE and (
        _is_interpreter(scope, call) or _is_generator(scope, call)
    )
    yield Flag(call.node, message, severity_of(scope, trust), waived=is_meant, flow=flow)
    if is_meant:
        yield Flag(call.node, message, "low")


SHELL = Rule(
    "shell-injection",
    "security",
    "high",
    78,
    codes=("S602", "S604", "S605", "S609", "S601", "B602", "B604", "B605", "B609", "B601"),
    what="command run through a shell",
    why="A shell gives `;`, `|` and `$()` in the data their meaning. Pass the program and its "
    "arguments as a list, without `shell=True`.",
    bad='import os\n\n\ndef pack(name):\n    os.system(f"gzip {name}")\n',
    good="""\
import subprocess


def pack(name):
    subprocess.run(["gzip", "--", name], check=True, timeout=60)
""",
)
_SHELL_PROGRAMS = table("sh bash zsh dash cmd cmd.exe powershell")
_TAKES_A_SCRIPT = re.compile(r"-[a-z]{0,3}c|/c|-command")
_TAKE_WORDS = table("os.execl os.execlp asyncio.create_subprocess_exec")


def _shell_command(scope: Scope, call: Call) -> Value | None:
    """What a shell is given to run."""
    command = call.argument(0, "args", "cmd", "command")
    if call.name in _TAKE_WORDS:
        return _script([value_at(scope, word) for word in call.args])
    shell = constant_of(scope, call.keywords.get("shell"))
    value = value_at(scope, command)
    if call.name not in SUBPROCESS or (shell and shell is not UNKNOWN):
        return value if command else None
    return _script(value.items) if isinstance(value.items, tuple) else None


def _script(words: Sequence[Value]) -> Value | None:
    """The script in a command line such as `env bash -e -c SCRIPT`."""
    texts = [[str(it).lower() for it in word.choices] for word in words[:8]]
    if _SHELL_PROGRAMS.isdisjoint(it.rpartition("/")[2] for text in texts[:2] for it in text):
        return None
    pairs = zip(texts, words[1:], strict=False)
    return next(
        (word for option, word in pairs if any(map(_TAKES_A_SCRIPT.fullmatch, option))), None
    )


def _is_quoted(scope: Scope, command: ast.expr) -> bool:
    """Whether all data in a command is quoted by hand, just as `shlex.quote` would do it."""
    template = template_of(scope, scope.follow(command))
    quoted = [
        is_quoted_by_hand(scope, template, index, "'\"'\"'", "'\\''")
        for index, placeholder in enumerate(template.placeholders)
        if trust_of(scope, placeholder, Danger.SHELL) > Trust.OWN
    ]
    return bool(quoted) and all(quoted)


@on_call(SHELL, SHELLS, SUBPROCESS, _TAKE_WORDS, ".exec_command")
def _shell(scope: Scope, call: Call) -> Flags:
    command = _shell_command(scope, call)
    if command is None:
        return
    trust, flow = evidence_for(scope, command.origins, Danger.SHELL)
    written = scope.follow(call.arguments[-1 if call.name in _TAKE_WORDS else 0])
    if trust > Trust.OWN and not _is_quoted(
        scope, (getattr(written, "elts", None) or [written])[-1]
    ):
        message = "A shell interprets the data in this command."
        yield Flag(call.node, message, severity_of(scope, trust), flow=flow)
    elif call.method != "exec_command":
        yield Flag(call.node, "This command needs no shell; pass a list of arguments.", "low")


@on_call(SHELL, SUBPROCESS)
def _split_command(scope: Scope, call: Call) -> Flags:
    split = call_at(scope, scope.follow(call.args[0])) if call.args else None
    text = (
        (split.argument(0) if split.name == "shlex.split" else split.receiver)
        if split and split.method == "split"
        else None
    )
    template = template_of(scope, scope.follow(text)) if text else None
    if (
        template
        and template.text.strip("\0")
        and trust_of(scope, text, Danger.SHELL) >= Trust.CALLER
    ):
        yield Flag(call.node, "A space in the data adds arguments to this command.", "low")
