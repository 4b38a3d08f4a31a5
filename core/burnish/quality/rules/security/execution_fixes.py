"""Fixes for text that is run as code or by a shell."""

import ast
import re
import shlex
from collections.abc import Iterator

from burnish.quality.fixes.arguments import with_arguments, without_argument
from burnish.quality.fixes.formats import Quoted, Slot, literals_of, slots_of, written
from burnish.quality.fixes.fragments import fragments_of
from burnish.quality.fixes.place import UnfixableError, need
from burnish.quality.fixes.site import FixSite
from burnish.quality.model.finding import Edit
from burnish.quality.rules.fixer import Fixes, fixes
from burnish.quality.rules.reliability.resources_fixes import PROGRAM_SECONDS
from burnish.quality.rules.security.execution import CODE, SHELL
from burnish.quality.semantic.calls import Call, call_at, method_on, only_use
from burnish.quality.semantic.effects import SUBPROCESS
from burnish.quality.semantic.templates import template_of
from burnish.quality.semantic.tree import label_of, path_of
from burnish.quality.semantic.types import type_of
from burnish.quality.semantic.words import mentions, table

_OF_A_SHELL = re.compile(r"[|&;<>*?$`~(){}\[\]\\\n#!%]")
_BUILT_IN = table(
    "cd source . export set unset exit exec eval alias ulimit umask type dir cls start copy del "
    "time command builtin read wait trap hash history pushd popd"
)
# These fail in the ordinary course, as when nothing matches, and that must not become an error.
_ANSWERS_BY_STATUS = table("grep egrep rg diff cmp test which pgrep pidof pkill killall ping")
_QUOTED = re.compile(r"""('[^']*')|"[^"]*["]""")
# Each runs an argument as code, so a list would only hide the finding.
_RUNS_CODE = re.compile(
    r"(?s)(?:^|[\s/])(?:(?:ssh|su|watch|adb|parallel|cmd|powershell|pwsh|osascript|sqlite3)\s"
    r"|(?:(?:ba|z|da|k)?sh|python[\d.]*|perl|ruby|node|php|psql|mysql|mongo\w*)\s(?:.*\s)?"
    r"(?:-\w*[cer]|--(?:eval|command|execute))\b"
    r"""|(?:g?awk|sed)\s+(?:-\S+\s+)*(?:'[^']*|"[^"]*|[^\s'"]*)\0)"""
)
_READS_A_WAIT_STATUS = re.compile(r">> *8\b|\b256\b|\bos\.W[A-Z]+\(|waitstatus_to")
_SLOT = "\0"


@fixes(CODE)
def _only_literals(site: FixSite) -> Fixes:
    call = site.call
    need(path_of(call.node.func) == "eval" and len(call.arguments) == 1)
    # A text that is put together here is meant as code.
    need(not template_of(site.scope, site.scope.follow(call.args[0])).text.strip("\0"))
    edit = site.replace(call.node.func, site.imported("ast.literal_eval"))
    yield site.fix("Read only literals", edit)


@fixes(SHELL)
def _as_a_list(site: FixSite) -> Fixes:
    call = site.call
    given = need(call.argument(0, "args"))
    command = site.scope.follow(given)
    need(command is given or only_use(site.scope, command) is given)
    split = call_at(site.scope, command)
    is_split = (
        split and split.method == "split" and len(split.arguments) == (split.name == "shlex.split")
    )
    text = need(split.argument(0) or split.receiver) if split and is_split else command
    words, title = _words(site, text), "Pass a list of arguments, with no shell"
    edits = [site.replace(command, f"[{', '.join(words)}]")]
    if call.name not in SUBPROCESS:
        if call.name == "os.popen" or isinstance(site.tree.parent(call.node), ast.Expr):
            need(
                not any(re.split(r"[/'\"]", it[:-1])[-1] in _ANSWERS_BY_STATUS for it in words[:2])
            )
            title += ", and raise if it fails"
        edits += _by_subprocess(site, call)
    elif "shell" in call.keywords:
        need("executable" not in call.keywords)
        edits.append(without_argument(site, call.node, "shell"))
    yield site.fix(title, *edits)


def _words(site: FixSite, command: ast.expr) -> list[str]:
    """Only for one program with its arguments."""
    literals = literals_of(site, command)
    slots = slots_of(literals)
    text = "".join(it if isinstance(it, str) else _SLOT for each in literals for it in each.parts)
    need(not _needs_a_shell(text) and not _RUNS_CODE.search(text))
    bare = _QUOTED.sub(lambda found: "q" * len(found[0]), text)
    for slot, place in zip(slots, re.finditer(_SLOT, text), strict=True):
        need(bare[place.start()] != _SLOT or _is_one_word(site, slot))
    try:
        words = need(shlex.split(text))
    except ValueError as error:
        raise UnfixableError from error
    need("=" not in words[0] and _SLOT not in words[0] and words[0] not in _BUILT_IN)
    remaining = iter(slots)
    return [_word(site, word, remaining) for word in words]


def _needs_a_shell(command: str) -> bool:
    live = _QUOTED.sub(lambda found: "" if found[1] else found[0], command)
    return bool(_OF_A_SHELL.search(live)) or "\\" in command


def _is_one_word(site: FixSite, slot: Slot) -> bool:
    """Outside quotes, the shell splits and expands a value, and drops an empty one."""
    fragments = fragments_of(site.scope, slot.node)
    return all(re.fullmatch(r"[\w./:=,@+%{}-]+", it) for it in fragments)


def _word(site: FixSite, word: str, slots: Iterator[Slot]) -> str:
    first, *rest = word.split(_SLOT)
    if not rest:
        return site.string(word)
    parts: list[str | Slot] = [first]
    for text in rest:
        parts += [_unquoted(site, next(slots)), text]
    slot = parts[1]
    if word == _SLOT and isinstance(slot, Slot) and not slot.spec:
        is_text = type_of(site.scope, slot.node) in ("str", "path")
        return slot.code if is_text else f"str({slot.code})"
    need(site.file.quote not in word)
    return written([Quoted("", "", site.file.quote, parts)])


def _unquoted(site: FixSite, slot: Slot) -> Slot:
    """A value that holds several arguments, or is quoted elsewhere, cannot be one item."""
    call = call_at(site.scope, slot.node)
    if call and call.name in ("shlex.quote", "pipes.quote"):
        return Slot(call.args[0], site.text(call.args[0]))
    need(label_of(site.scope.follow(slot.node)) not in ("join", "quote") and not slot.conversion)
    need(
        not mentions(
            label_of(slot.node), table("args arguments flags options opts params cmd command")
        )
    )
    return slot


def _by_subprocess(site: FixSite, call: Call) -> list[Edit]:
    limit, user = f"timeout={PROGRAM_SECONDS}", method_on(site.scope, call.node)
    need(len(call.arguments) == 1)

    def by(name: str, *arguments: str) -> list[Edit]:
        function = site.replace(call.node.func, site.imported(f"subprocess.{name}"))
        return [function, with_arguments(site, call.node, *arguments)]

    if call.name == "os.popen" and user and user.method == "read" and not user.args:
        unread = site.between(site.span(call.node)[1], site.span(user.node)[1], "")
        return [*by("check_output", "text=True", limit), unread]
    need(call.name == "os.system")
    if isinstance(site.tree.parent(call.node), ast.Expr):
        return by("run", "check=True", limit)
    need(not _READS_A_WAIT_STATUS.search(site.file.source.text))
    return by("call", limit)
