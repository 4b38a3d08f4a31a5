"""A name for an extracted block, from its comment, its result, or what it does."""

import ast
import re
from collections import Counter
from collections.abc import Iterator
from itertools import count, takewhile

from burnish.quality.refactoring.blocks import Block, found_in, is_central, yields
from burnish.quality.refactoring.draft import Draft, top_of
from burnish.quality.refactoring.exits import LOOPS
from burnish.quality.refactoring.topics import (
    LINKS,
    VERBS,
    Words,
    case_of,
    item_of,
    noun_of,
    object_of,
    topic_of,
)
from burnish.quality.semantic.tree import label_of, path_of
from burnish.quality.semantic.words import mentions, table, words_of

_ARTICLES = table(
    "a an the all any our its their this these some now first then also we let s only now"
)
_SYNONYMS = dict.fromkeys(("append", "extend", "insert"), "add") | dict.fromkeys(
    ("rmdir", "rmtree", "unlink"), "remove"
)
_LOGGING = table("log logger logging")
_COMPLAINTS = table("abort errors error fail")
_ACTIONS = table(
    "add apply assign cancel copy create delete download export import install load move notify "
    "print publish register remove rename render save send sync update upload write"
)
_MAKING = table(
    "build calculate compute convert count create decode download extract fetch filter find format "
    "generate load parse read render"
)
_MAX_WORDS = 4


def names_for(draft: Draft, block: Block, *, is_shared: bool = False) -> Iterator[str]:
    """Private names, the best first. They never run out."""
    # Where one copy of a shared block stands says nothing of the others.
    about = next(iter([*_results(draft, block), *block.inputs[-1:]]), "")
    fallback = words_of(about) if is_shared else object_of(draft.function.name)
    topic = topic_of(draft, block.run) or _main_input(draft, block) or fallback or ("rest",)
    case = () if is_shared else _case(draft, block.run)
    phrases = [
        _from_comment(draft, block.run),
        _from_result(draft, block, case, topic),
        _from_checks(draft, block, case or topic),
        _from_branch(draft, block.run, case, topic),
        _from_effects(draft, block, topic),
    ]
    first, *others = filter(None, phrases)
    found = [first, (*first, *(word for word in topic if word not in first)), *others]
    is_camel = bool(re.fullmatch(r"_*[a-z]+(?:[A-Z][a-z\d]*)+", draft.function.name))
    names = [w[0] + "".join(map(str.title, w[1:])) if is_camel else "_".join(w) for w in found]
    yield from (f"_{name}" for name in names)
    yield from (f"_{names[0]}_{number}" for number in count(2))


def _main_input(draft: Draft, block: Block) -> Words:
    names = Counter(it.id for it in found_in(draft.tree, block.run, ast.Name))
    inputs = sorted(block.inputs, key=lambda name: (-names[name], -len(name)))
    return next(filter(None, map(noun_of, inputs)), ())


def _from_comment(draft: Draft, run: list[ast.stmt]) -> Words:
    """The start of one that heads the block, if that reads as an order."""
    paragraphs = sum(not draft.source.lines[it.lineno - 2].strip() for it in run[1:])
    if paragraphs > 1 or any(top_of(draft.source, it) < it.lineno for it in run[1:]):
        return ()
    main = max(run, key=draft.tree.size)
    inside = main.lineno + 1 if len(run) == 1 else run[0].lineno
    comment = next(iter(draft.comments_in(top_of(draft.source, run[0]), inside)), "")
    clause = re.split(r"[.,:;(]| - ", comment.lstrip("#: "))[0]
    verb, *words = [word for word in words_of(clause) if word not in _ARTICLES] or [""]
    about = tuple(takewhile(lambda it: it not in LINKS, words))
    is_order = verb in VERBS and 0 < len(about) < _MAX_WORDS
    return (verb, *about) if is_order else ()


def _is_whole_body(draft: Draft, run: list[ast.stmt]) -> bool:
    size = draft.tree.size
    is_most = 5 * sum(map(size, run)) >= 4 * sum(map(size, draft.tree.block(run[0])))
    return is_most and draft.tree.field(run[0]) == "body"


def _case(draft: Draft, run: list[ast.stmt]) -> Words:
    """That of the branch which the run is all of."""
    parent = draft.tree.parent(run[0])
    if not isinstance(parent, ast.If) or not _is_whole_body(draft, run):
        return ()
    return case_of(parent.test)


def _from_result(draft: Draft, block: Block, case: Words, topic: Words) -> Words:
    names = _results(draft, block)
    noun = _noun_for([noun for name in names if (noun := noun_of(name))])
    if not names or (not noun and _is_whole_body(draft, block.run)):
        return ()
    noun = noun or topic
    is_choice = bool(getattr(draft.tree.parent(block.run[0]), "orelse", None))
    qualifier = case if is_choice and len({*case, *noun}) == len(case + noun) < _MAX_WORDS else ()
    return (_verb_for(draft, block, names[0]), *qualifier, *noun)


def _results(draft: Draft, block: Block) -> list[str]:
    match block.jumps:
        case [ast.Return(value=ast.Name(id=name))]:
            return [name]
    calls, _ = _effects(draft, block)
    steps = found_in(draft.tree, block.run, ast.AugAssign)
    # What a block counts while it calls for its work is not what it is for.
    counters = {label_of(it.target) for it in steps if calls}
    return [
        it for it in block.outputs if it not in counters and is_central(draft.tree, block.run, it)
    ]


def _noun_for(nouns: list[Words]) -> Words:
    if len(nouns) < 2:
        return nouns[0] if nouns else ()
    if shared := [word for word in nouns[0] if all(word in noun for noun in nouns)]:
        return (*shared, "info")
    both = (*nouns[0], "and", *nouns[1])
    return both if len(nouns) == 2 and len(both) <= _MAX_WORDS else nouns[0]


def _verb_for(draft: Draft, block: Block, name: str) -> str:
    tree, run = draft.tree, block.run
    assignments: list[ast.Assign | ast.AnnAssign] = found_in(tree, run, ast.Assign, ast.AnnAssign)
    values = [it.value for it in assignments if name in map(_target, ast.iter_child_nodes(it))]
    verbs = {word for it in values for word in words_of(label_of(it))[:1]} & _MAKING
    if not values:
        return "update" if name in block.inputs else "find"
    if name in block.inputs:
        return "filter" if "filter" in verbs else "resolve"
    if _is_collection(values[0]):
        return "collect" if found_in(tree, run, *LOOPS) else "build"
    return "find" if found_in(tree, run, ast.Break) else _verb_of(values, verbs)


def _verb_of(values: list[ast.expr | None], verbs: set[str]) -> str:
    if all(isinstance(it, ast.Constant) and isinstance(it.value, bool) for it in values):
        return "check"
    is_made = any(isinstance(it, ast.Call) and label_of(it)[:1].isupper() for it in values)
    return min(verbs) if len(verbs) == 1 else "build" if is_made else "get"


def _target(node: ast.AST) -> str:
    return node.id if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store) else ""


def _is_collection(node: ast.expr | None) -> bool:
    is_made = isinstance(node, ast.Call) and label_of(node) in (
        "list",
        "set",
        "dict",
        "defaultdict",
    )
    return is_made or isinstance(node, ast.List | ast.Set | ast.Dict)


def _effects(draft: Draft, block: Block) -> tuple[list[ast.Call], list[ast.expr]]:
    """The calls whose result is not used, and the objects from outside that are assigned into."""
    tree, run = draft.tree, block.run
    calls = [it.value for it in found_in(tree, run, ast.Expr) if isinstance(it.value, ast.Call)]
    stores: list[ast.Attribute | ast.Subscript] = found_in(tree, run, ast.Attribute, ast.Subscript)
    owners = [it.value for it in stores if isinstance(it.ctx, ast.Store)]
    return calls, [it for it in owners if path_of(it).partition(".")[0] in block.inputs]


def _from_checks(draft: Draft, block: Block, topic: Words) -> Words:
    """For a block that does little but raise, complain or return early."""
    (calls, changed), tree, run = _effects(draft, block), draft.tree, block.run
    complaints = [it for it in calls if mentions(path_of(it.func), _COMPLAINTS)]
    exits = len(found_in(tree, run, ast.Raise)) + len(block.jumps) * (block.ending == "test")
    is_checking = exits + len(complaints) > len(calls) - len(complaints)
    if (
        changed
        or block.ending == "return"
        or not is_checking
        or found_in(tree, run, ast.Try, *LOOPS)[1:]
    ):
        return ()
    return ("check" if block.ending == "test" else "validate", *topic)


def _from_branch(draft: Draft, run: list[ast.stmt], case: Words, topic: Words) -> Words:
    """For all of one case of a choice, of one pass of a loop, or of a handler."""
    parent = draft.tree.parent(run[0])
    if case:
        return case if len(case) > 1 and case[0] in VERBS else ("handle", *case)
    if isinstance(parent, ast.For | ast.AsyncFor) and _is_whole_body(draft, run):
        return ("process", *(item_of(parent) or topic))
    if isinstance(parent, ast.ExceptHandler) and _is_whole_body(draft, run):
        noun = noun_of(label_of(parent.type))
        return ("handle", *(noun if len(noun) > 1 else ("error",)))
    return ()


def _from_effects(draft: Draft, block: Block, topic: Words) -> Words:
    """From the object that it changes most, or else from what it mostly calls for."""
    if yields(draft.tree, block.run):
        return ("iter", *topic)
    calls, changed = _effects(draft, block)
    owners = Counter(noun for it in changed if (noun := noun_of(label_of(it))))
    if block.ending != "call":
        return ("handle", *topic)
    if owners and len(changed) >= len(calls):
        owner = max(owners, key=owners.__getitem__)
        return ("update", *(owner if len(changed) > 2 else topic))
    has_loop = bool(found_in(draft.tree, block.run, *LOOPS))
    verb, *about = _main_action(calls) or ["process" if has_loop else "handle"]
    return (verb, *(about or topic))


def _main_action(calls: list[ast.Call]) -> Words:
    """The verb, and any object, of the call that makes up much of what is done besides logging."""
    working = [it for it in calls if not mentions(path_of(it.func), _LOGGING)]
    actions = Counter(words_of(_SYNONYMS.get(label_of(it), label_of(it))) for it in working)
    known = [it for it in actions if it[:1] and it[0] in (_ACTIONS if len(it) == 1 else VERBS)]
    best = max(known, key=lambda it: (actions[it], it != ("add",), len(it)), default=())
    return best[:_MAX_WORDS] if 3 * actions[best] >= len(working) else ()
