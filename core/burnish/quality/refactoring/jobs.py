"""The one job that a block does, in words. A rule holds only if it covers all of the block."""

import ast
import re
from collections.abc import Iterator
from itertools import takewhile

from burnish.quality.refactoring.blocks import Block, found_in, yields
from burnish.quality.refactoring.draft import Draft, top_of
from burnish.quality.refactoring.effects import Effects, effects_of, is_slice, owner_of
from burnish.quality.refactoring.results import result_words
from burnish.quality.refactoring.topics import (
    LINKS,
    VERBS,
    Words,
    action_of,
    case_of,
    is_about,
    item_of,
    noun_of,
    subject_of,
    topic_of,
)
from burnish.quality.refactoring.variables import Variables
from burnish.quality.semantic.tree import label_of, path_of
from burnish.quality.semantic.words import table, words_of

_ARTICLES = table(
    "a an the all any our its their this these some now first then also we let s only"
)
_MAX_WORDS = 4
_MAX_CHECKS = 2


def jobs_of(draft: Draft, block: Block, *, is_shared: bool = False) -> Iterator[Words]:
    """The ways to say what all of a block does. There are none if it does several jobs."""
    if _is_half_done(draft, block):
        return
    effects = _seen_outside(draft, block)
    yield from filter(None, [_from_comment(draft, block), _from_result(draft, block, effects)])
    if not block.outputs:
        rules = (_from_checks, _from_action, _from_change)
        yield from filter(None, (rule(draft, block, effects) for rule in rules))
    # Where one copy of a shared block stands says nothing of the others.
    place = () if is_shared else _from_place(draft, block.run)
    yield from filter(None, [place, _from_main_statement(draft, block)])


def _is_half_done(draft: Draft, block: Block) -> bool:
    """Whether its paragraph begins a result just before it, or goes on with one just after."""
    tree, run = draft.tree, block.run
    siblings, within = tree.block(run[0]), tree.get(Variables).within
    start = siblings.index(run[0])
    before = [] if draft.starts_paragraph(run[0]) else siblings[:start][-1:]
    after = [it for it in siblings[start + len(run) :][:1] if not draft.starts_paragraph(it)]
    worked = ({*within[it].writes, *effects_of(tree, [it]).changed} for it in before + after)
    return any(not it.isdisjoint(block.outputs) for it in worked)


def _seen_outside(draft: Draft, block: Block) -> Effects:
    """Without the changes to objects that the block itself makes."""
    tree, effects = draft.tree, effects_of(draft.tree, block.run)
    variables = tree.get(Variables)
    items = (name for it in found_in(tree, block.run, ast.For) for name in variables.own[it].sets)
    own = variables.mentioned_in(block.run).writes.difference(items, block.inputs)
    own.update(block.outputs)
    changed = [it for it in effects.changed if it not in own]
    actions = [it for it in effects.actions if owner_of(it.func) not in own or action_of(it)]
    return Effects(changed, actions, effects.objections)


def _from_comment(draft: Draft, block: Block) -> Words:
    """The start of one that heads all of the block, reads as an order, and fits its code."""
    run, after = block.run, next(draft.tree.following(block.run[-1]), None)
    is_cut = isinstance(after, ast.stmt) and not draft.starts_paragraph(after)
    has_more = any(top_of(draft.source, it) < it.lineno for it in run[1:])
    if is_cut or has_more or block.ending == "return":
        return ()
    comment = next(iter(draft.comments_in(top_of(draft.source, run[0]), run[0].lineno)), "")
    verbs, about = _order_in(comment)
    return (*verbs, *about) if about and is_about(draft.tree, run, about) else ()


def _order_in(comment: str) -> tuple[Words, Words]:
    """The verbs and the object that a comment opens with, if it reads as one short order."""
    clause = re.split(r"[.,:;(]| - ", comment.lstrip("#: "))[0]
    words = [word for word in words_of(clause) if word not in _ARTICLES]
    length = 3 if words[1:2] in (["or"], ["and"]) else 1
    verbs, about = words[:length], tuple(takewhile(lambda it: it not in LINKS, words[length:]))
    is_order = {*verbs[::2]} <= VERBS and "and" not in words[length:]
    return (tuple(verbs), about) if is_order and len(about) < _MAX_WORDS else ((), ())


def _from_result(draft: Draft, block: Block, effects: Effects) -> Words:
    match block.jumps:
        case [ast.Return(value=ast.Name(id=name))] if block.ending == "return":
            names, ends = [name], block.jumps
        case _:
            names, ends = list(block.outputs), []
    does_more = effects.changed or effects.actions or effects.objections > _MAX_CHECKS
    if does_more or not is_slice(draft.tree, block.run, ends, names):
        return ()
    words, parent = result_words(draft, block, names), draft.tree.parent(block.run[0])
    case = _case(draft, block.run) if words and getattr(parent, "orelse", None) else ()
    is_telling = len({*case, *words}) == len(case + words) <= _MAX_WORDS
    return (*words[:1], *case, *words[1:]) if is_telling else words


def _from_checks(draft: Draft, block: Block, effects: Effects) -> Words:
    """For a block that only raises, complains or returns early."""
    tree, run = draft.tree, block.run
    ends = [it for it in run if effects_of(tree, [it]).objections]
    if effects.changed or effects.actions or block.ending == "return" or not ends:
        return ()
    topic = _case(draft, run) or topic_of(tree, run, block.inputs) * is_slice(tree, run, ends)
    return ("check" if block.ending == "test" else "validate", *topic) if topic else ()


def _from_action(draft: Draft, block: Block, effects: Effects) -> Words:
    """For a block whose calls all do the same, such as to create one kind of object."""
    tree, actions = draft.tree, set(map(action_of, effects.actions))
    ends = [it for it in block.run if effects_of(tree, [it]).actions]
    if len(actions) != 1 or effects.changed or block.jumps or not is_slice(tree, block.run, ends):
        return ()
    [words] = actions
    return words if words[1:] else ()


def _from_change(draft: Draft, block: Block, effects: Effects) -> Words:
    """For a block that changes one object, and at most saves it."""
    run, owner = block.run, _only_changed(draft, block, effects)
    if owner is None:
        return ()
    part = _changed_part(draft, run, owner) or _case(draft, run)
    if not part and not _is_whole_change(draft, run, owner):
        return ()
    is_added = any(
        path_of(it.func) == f"{owner}.append" for it in found_in(draft.tree, run, ast.Call)
    )
    whole = noun_of(owner.rpartition(".")[2])
    noun = tuple(dict.fromkeys((*part, *whole) if is_added else (*whole, *part)))
    verbs = ("update", "and", "save") if effects.actions else ("add",) if is_added else ("update",)
    return (*verbs, *noun[-_MAX_WORDS:]) if noun else ()


def _only_changed(draft: Draft, block: Block, effects: Effects) -> str | None:
    tree, run, owners = draft.tree, block.run, set(effects.changed)
    only_saves = all(
        label_of(it) == "save" and owner_of(it.func) in owners for it in effects.actions
    )
    ends = [it for it in run if owners & {*effects_of(tree, [it]).changed}]
    is_one_job = len(owners) == 1 and only_saves and not block.jumps and is_slice(tree, run, ends)
    return owners.pop() if is_one_job else None


def _is_whole_change(draft: Draft, run: list[ast.stmt], owner: str) -> bool:
    """Whether nothing beside the run changes `owner` too, and no comment divides the run."""
    beside = [it for it in draft.tree.block(run[0]) if it not in run]
    is_divided = any(top_of(draft.source, it) < it.lineno for it in run[1:])
    return not is_divided and owner not in effects_of(draft.tree, beside).changed


def _changed_part(draft: Draft, run: list[ast.stmt], owner: str) -> Words:
    """The words that all the attributes or keys which it sets have in common."""
    stores: list[ast.expr] = found_in(draft.tree, run, ast.Attribute, ast.Subscript)
    own = (it for it in stores if isinstance(getattr(it, "ctx", None), ast.Store))
    names = [noun_of(label_of(it)) for it in own if owner_of(it) == owner] or [()]
    return tuple(word for word in names[0] if all(word in it for it in names))


def _case(draft: Draft, run: list[ast.stmt]) -> Words:
    """That of the branch which the run is all of."""
    parent = draft.tree.parent(run[0])
    return case_of(parent.test) if isinstance(parent, ast.If) and parent.body == run else ()


def _from_place(draft: Draft, run: list[ast.stmt]) -> Words:
    """For all of one case of a choice, of one pass of a loop, or of a handler."""
    parent = draft.tree.parent(run[0])
    if case := _case(draft, run):
        return ("handle", *case)
    if isinstance(parent, ast.For | ast.AsyncFor) and parent.body == run:
        return ("process", *item) if (item := item_of(parent)) else ()
    if isinstance(parent, ast.ExceptHandler) and parent.body == run:
        noun = noun_of(label_of(parent.type))
        return ("handle", *(noun if len(noun) > 1 else ("error",)))
    return ()


def _from_main_statement(draft: Draft, block: Block) -> Words:
    """For one loop or choice, with the statements that prepare it."""
    tree, run = draft.tree, block.run
    main = max(run, key=tree.size)
    is_main = 3 * tree.size(main) > 2 * sum(map(tree.size, run)) and is_slice(tree, run, [main])
    prepared = tree.get(Variables).mentioned_in([it for it in run if it is not main]).writes
    if not is_main or block.outputs[1:] or prepared & {*block.outputs}:
        return ()
    if not (subject := subject_of(tree, main)):
        return ()
    verb = "handle" if isinstance(main, ast.If | ast.Match) else "process"
    return ("iter" if yields(tree, run) else verb, *subject)
