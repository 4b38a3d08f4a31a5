"""Writing an extracted function, and the call that takes the block's place."""

import ast
import builtins
from dataclasses import dataclass
from functools import cached_property

from burnish.quality.refactoring.blocks import Block, awaits, yields
from burnish.quality.refactoring.draft import Draft, Splice, bottom_of, top_of
from burnish.quality.refactoring.exits import always_leaves
from burnish.quality.refactoring.home import Home
from burnish.quality.refactoring.variables import Variables
from burnish.quality.semantic.tree import label_of
from burnish.quality.syntax.source import NAME

_RESULTS = ("result", "outcome", "early_result")


@dataclass(frozen=True)
class Extraction:
    """A block of `draft` as the function `name`."""

    draft: Draft
    block: Block
    home: Home
    name: str

    def splices(self) -> list[Splice]:
        return [self.call(), self.definition()]

    def call(self) -> Splice:
        return Splice(*self._extent, self._call())

    def definition(self) -> Splice:
        """It replaces no line."""
        home = self.home
        gap, own = [""] if home.margin else ["", ""], [*self._signature(), *self._body()]
        return Splice(home.line, home.line - 1, [*gap, *own] if home.receiver else [*own, *gap])

    @cached_property
    def _extent(self) -> tuple[int, int]:
        """A comment that heads the block alone stays above the call, which it also describes."""
        draft, run = self.draft, self.block.run
        top = top_of(draft.source, run[0])
        may_head_less = any(map(draft.starts_paragraph, run[1:])) or run == draft.tree.block(run[0])
        is_heading = run[0].lineno - top == 1 and ":" not in draft.comments.get(top, ":")
        margin = draft.margin(run[0])
        if run[-1] is draft.tree.block(run[-1])[-1]:
            last = bottom_of(draft.source, run[-1], margin)
        else:
            last = bottom_of(draft.source, run[-1], margin + draft.indent[:1])
        return run[0].lineno if is_heading and not may_head_less else top, last

    @cached_property
    def _arguments(self) -> list[str]:
        return [name for name in self.block.inputs if name != self.home.receiver]

    def _signature(self) -> list[str]:
        draft, home = self.draft, self.home
        word = "async def" if awaits(draft.tree, self.block.run) else "def"
        parameters = [": ".join(filter(None, (it, self._type_of(it)))) for it in self._arguments]
        returned = self._returned_type()
        lines = draft.bracketed(
            f"{home.margin}{word} {self.name}",
            [*filter(None, [home.receiver]), *parameters],
            f" -> {returned}:" if returned else ":",
        )
        return [f"{home.margin}@classmethod", *lines] if home.receiver == "cls" else lines

    def _type_of(self, name: str) -> str:
        """A declared type, if it holds for every value and can be named where the `def` runs."""
        tree, function = self.draft.tree, self.draft.function
        arguments = (*function.args.posonlyargs, *function.args.args, *function.args.kwonlyargs)
        declared = {getattr(it.target, "id", ""): it.annotation for it in tree.all(ast.AnnAssign)}
        rebound = tree.get(Variables).mentioned_in(function.body).writes
        given = {it.arg: it.annotation for it in arguments if it.arg not in rebound}
        text = self._annotation(given.get(name) or declared.get(name))
        # The code before the block may have ruled None out.
        return "" if {"None", "Optional"} & {*NAME.findall(text)} else text

    def _annotation(self, node: ast.expr | None) -> str:
        match node:
            # The rest is meant for a framework, which never sees the new function.
            case ast.Subscript(outer, ast.Tuple([bare, *_])) if label_of(outer) == "Annotated":
                node = bare
        function, text = self.draft.function, self.draft.text(node) if node else ""
        signature = [*ast.walk(function.args), *(ast.walk(function.returns or function.args))]
        near = {it.id for it in signature if isinstance(it, ast.Name)}
        if self.home.leaves_class or getattr(function, "type_params", None):
            near = set()
        names = {it.id for it in ast.walk(node or ast.Pass()) if isinstance(it, ast.Name)}
        return text if "\n" not in text and names <= {*near, *dir(builtins)} else ""

    def _returned_type(self) -> str:
        block, function = self.block, self.draft.function
        if function.returns is None or yields(self.draft.tree, block.run):
            return ""
        if block.ending != "call":
            return self._annotation(function.returns) if block.ending == "return" else ""
        types = list(map(self._type_of, block.outputs)) or ["None"]
        return (
            "" if not all(types) else types[0] if len(types) == 1 else f"tuple[{', '.join(types)}]"
        )

    def _body(self) -> list[str]:
        draft, block, (first, last) = self.draft, self.block, self._extent
        margin = self.home.margin + draft.indent
        lines = draft.moved(first, last, draft.margin(block.run[0]), margin)
        for jump in (it for it in reversed(block.jumps) if isinstance(it, ast.Continue)):
            line, old = lines[jump.lineno - first], draft.source.lines[jump.lineno - 1]
            at = draft.source.column(jump.lineno, jump.col_offset) - 1 + len(line) - len(old)
            lines[jump.lineno - first] = line[:at] + line[at:].replace("continue", "return", 1)
        if block.outputs:
            return [*lines, f"{margin}return {', '.join(block.outputs)}"]
        is_open = block.ending != "call" and not always_leaves(block.run)
        return [*lines, f"{margin}return None"] if is_open else lines

    def _call(self) -> list[str]:
        draft, block = self.draft, self.block
        margin, target = draft.margin(block.run[0]), ", ".join(block.outputs)
        if block.ending == "test":
            taken = set(NAME.findall("\n".join(draft.lines)))
            target = next((it for it in _RESULTS if it not in taken), f"{self.name}_result")
        lead = "return " if block.ending == "return" else f"{target} = " if target else ""
        if awaits(draft.tree, block.run):
            lead += "await "
        elif yields(draft.tree, block.run):
            lead += "yield from "
        callee = ".".join(filter(None, (self.home.receiver, self.name)))
        lines = draft.bracketed(margin + lead + callee, self._arguments, "")
        test = [f"{margin}if {target} is not None:", f"{margin}{draft.indent}return {target}"]
        return [*lines, *test] if block.ending == "test" else lines
