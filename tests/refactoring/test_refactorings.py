"""What each refactoring writes, and what it leaves alone."""

import ast
from textwrap import dedent, indent

import pytest

from burnish.quality.edits.refactorings import checked_refactorings
from burnish.quality.edits.sources import checked_edits
from burnish.quality.edits.subject import EditContext, Subject
from burnish.quality.model.options import Options, Thresholds
from burnish.quality.refactoring.blocks import movable
from burnish.quality.refactoring.catalogue import IN_PLACE
from burnish.quality.refactoring.draft import Draft
from burnish.quality.refactoring.jobs import jobs_of
from burnish.quality.refactoring.naming import names_for
from tests.edits.fixing import fix_source

SHIP = """\
def ship(order):
    # Unpaid orders wait.
    if order.paid:  # by card
        order.pack('''
        fragile''')
        for box in order.boxes:
            if box.full:
                box.seal()
                for item in box.items:
                    if item.fragile:
                        item.wrap("é")
"""
GUARDED = """\
def ship(order):
    # Unpaid orders wait.
    if not order.paid:  # by card
        return
    order.pack('''
        fragile''')
    for box in order.boxes:
        if not box.full:
            continue
        box.seal()
        for item in box.items:
            if item.fragile:
                item.wrap("é")
"""
REPORT = """\
class Shop:
    def report(self, orders: list, limit: int) -> str:
        title = self.title() if orders else "none"

        # Count the late orders
        late = 0
        for order in orders:
            if order.due and not order.sent:
                late += 1
                order.flag()
            elif order.lost:
                late += limit

        return f"{title}: {late}" if late else title
"""
EXTRACTED = """\
class Shop:
    def report(self, orders: list, limit: int) -> str:
        title = self.title() if orders else "none"

        # Count the late orders
        late = self._count_late_orders(orders, limit)

        return f"{title}: {late}" if late else title

    def _count_late_orders(self, orders: list, limit: int):
        late = 0
        for order in orders:
            if order.due and not order.sent:
                late += 1
                order.flag()
            elif order.lost:
                late += limit
        return late
"""


def offered(text, line=1, **limits):
    context = EditContext(options=Options(thresholds=Thresholds(**limits)))
    edits = checked_refactorings(Subject(text, context), line)
    return {it.proposal.kind.removeprefix("refactor."): it for it in edits}


def draft_of(body, head="def f(a, b):"):
    return Draft([head, *indent(dedent(body).strip("\n"), "    ").split("\n")], 1, 88)


def step(kind, body):
    """The body after the first step of a kind, and whether that is safe."""
    draft = draft_of(body)
    splice = next(IN_PLACE[kind][1](draft), None)
    return splice and (dedent("\n".join(draft.after(splice).lines[1:])), splice.safe)


@pytest.mark.parametrize(
    "styled",
    [
        str,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("    ", "\t"),
        lambda text: "\ufeff" + text.rstrip("\n"),
    ],
)
def test_guard_clauses_keep_comments_strings_and_style(styled):
    edit = offered(styled(SHIP))["guard"]
    assert (edit.after.text, edit.safe, edit.scores) == (styled(GUARDED), True, (91, 100))


def test_nothing_is_safe_where_a_builtin_may_be_another():
    assert not offered(SHIP + "\n\nlen = max\n")["guard"].safe


def test_steps_that_do_not_help_alone_flatten_it_together():
    text = """\
def ship(boxes, log):
    for box in boxes:
        if box.full:
            box.seal()
            for item in box.items:
                for part in item.parts:
                    part.wrap()
    for box in boxes:
        for item in box.items:
            if item.fragile:
                if item.heavy:
                    log(item)
            item.count()
"""
    edits = offered(text, nesting=3)
    assert edits.keys().isdisjoint(IN_PLACE)
    assert "if not box.full:\n            continue" in edits["flatten"].after.text
    assert "if item.fragile and item.heavy:" in edits["flatten"].after.text


def test_a_block_becomes_a_method_that_is_named_from_its_comment():
    edit = offered(REPORT, 2, complexity=5)["extract"]
    assert (edit.after.text, edit.safe) == (EXTRACTED, False)
    assert edit.proposal.placeholder == "_count_late_orders"


def test_a_new_parameter_has_the_type_without_its_metadata():
    text = REPORT.replace("limit: int", "limit: Annotated[int, 1]")
    edit = offered(f"from typing import Annotated\n{text}", 3, complexity=5)["extract"]
    assert "def _count_late_orders(self, orders: list, limit: int):" in edit.after.text


def test_a_block_whose_names_are_all_taken_stays():
    taken = ""
    for _ in range(20):
        if (edit := offered(REPORT + taken, 2, complexity=5).get("extract")) is None:
            break
        taken += f"{edit.proposal.placeholder} = 1\n"
    assert edit is None
    assert "_2" not in taken


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (("self", "cls", "classmethod"), "    @classmethod\n    def _count_late_orders(cls, "),
        (("self", "shop", "staticmethod"), "def _count_late_orders(orders: list, limit: int):\n"),
    ],
)
def test_where_there_is_no_instance(change, expected):
    text = REPORT.replace(*change[:2]).replace("    def ", f"    @{change[2]}\n    def ")
    assert f"\n{expected}" in "\n" + offered(text, 3, complexity=5)["extract"].after.text


def test_a_name_that_is_taken_is_not_proposed():
    edit = offered(REPORT + "\n    _count_late_orders = None\n", 2, complexity=5)["extract"]
    assert edit.proposal.placeholder not in REPORT + "_count_late_orders"


def test_one_function_takes_the_place_of_each_copy():
    copy = """
def {0}(source, {1}):
    rows = source.read({2})
    # Blank rows mean nothing.
    rows = [row.strip() for row in rows if row]
    rows.sort(key=len)
    if len(rows) > {1}:
        rows = rows[:{1}]
    print(rows)
"""
    text = "\n".join(
        [copy.format("users", "most", "kind=1"), copy.format("jobs", "limit", "kind=2")]
    )
    subject = Subject(text)
    [finding] = [it for it in subject.report.findings if it.rule == "duplicate-code"]
    [edit] = checked_edits(subject, finding)
    name, after = edit.proposal.placeholder, edit.after.text
    assert (
        f"def {name}(source, limit, kind):\n    rows = source.read(kind=kind)\n    # Blank" in after
    )
    assert after.endswith(f"def jobs(source, limit):\n    {name}(source, limit, 2)\n")
    assert f"def users(source, most):\n    {name}(source, most, 1)\n" in after


def test_fix_applies_the_safe_ones_and_extracts_only_if_asked():
    assert fix_source(SHIP) == GUARDED
    deep = SHIP + "".join(" " * width + "order.log()\n" for width in (20, 12, 4))
    assert fix_source(deep) == deep
    assert fix_source(deep, unsafe=True).count("def ") == 2


@pytest.mark.parametrize(
    ("kind", "before", "after", "safe"),
    [
        (
            "merge",
            "if a or b:\n    # why\n    if b:\n        g()",
            "# why\nif (a or b) and b:\n    g()",
            1,
        ),
        ("merge", "if a:\n    return 1\nif b:\n    return 1", "if a or b:\n    return 1", 1),
        (
            "comprehension",
            "x: list = []\nfor i in a:\n    if i is None:\n        continue\n    x.append(i)",
            "x: list = [i for i in a if i is not None]",
            1,
        ),
        (
            "comprehension",
            "x = {}\nfor i in a:\n    x[g(i)] = g()",
            "x = {g(i): g() for i in a}",
            0,
        ),
        (
            "comprehension",
            "x = set()\nfor i in 1, 2:\n    if i == b:\n        continue\n    x.add(i)",
            "x = {i for i in (1, 2) if i != b}",
            0,
        ),
    ],
)
def test_one_step(kind, before, after, safe):
    assert step(kind, before) == (after, safe)


@pytest.mark.parametrize(
    ("kind", "body"),
    [
        ("merge", "if a:\n    if b:\n        g()\nelse:\n    g(1)"),
        ("merge", "if a:\n    g()\nif b:\n    g()"),
        ("merge", "if a:\n    if b:  # pragma: no cover\n        g()"),
        ("comprehension", "x = []\nfor i in a:\n    x.append(i)\nreturn x, i"),
        ("comprehension", "x = []\nfor i in a:\n    x.append(len(x))"),
        ("comprehension", "x = []\nfor i in a:\n    x.append(lambda: i)"),
        ("comprehension", "x = []\nfor i in a:\n    x.append(super().g(i))"),
        ("comprehension", "x = []\nfor i in a:\n    x.append(i)\nelse:\n    g()"),
        ("comprehension", "x = []\nfor i in a:\n    x.append(i)\nreturn locals()"),
        (
            "comprehension",
            "try:\n    x = []\n    for i in a:\n        x.append(g(i))\nfinally:\n    g(x)",
        ),
    ],
)
def test_left_alone(kind, body):
    assert step(kind, body) is None


def block_of(body, head="def f(a, b):"):
    """The statements on the lines that end in `#`."""
    draft = draft_of(body, head)
    marked = [it for it in ast.walk(draft.function) if isinstance(it, ast.stmt)]
    marked = [it for it in marked if it.lineno in draft.comments]
    return draft, movable(draft.tree, marked, frozenset())


@pytest.mark.parametrize(
    "body",
    [
        "if a:\n    x = 1\ng(a and x)  #",
        "if a:  #\n    x = 1\ng(a and x)",
        "x = 0\ntry:\n    x = 1  #\n    g()  #\nexcept E:\n    g(x)",
        "x = 0\nwith suppress(E):\n    x = 1  #\n    g()  #\ng(x)",
        "h = lambda: b\nb = 1  #\nh()  #",
        "h = lambda: b  #\nb = 1\nh()",
        "global x\nx = 1  #",
        "del a  #",
        "h = lambda: b  #\ndel b\nh()",
        "for i in a:\n    if i:  #\n        break\n    g()",
        "if a:  #\n    return g()\ng()",
        "try:\n    g()\nexcept E:\n    raise  #",
        "kept = NamedTemporaryFile()  #\nname = kept.name  #\ng(name)",
        "warn('old', stacklevel=2)  #",
        "try:\n    yield next(a)  #\nexcept StopIteration:\n    g()",
    ],
)
def test_a_block_that_cannot_move(body):
    assert block_of(body)[1] is None


def test_a_value_for_the_next_round_of_a_loop_is_returned():
    _, block = block_of("x = 0\nfor i in a:\n    g(x)\n    if i:  #\n        x = b")
    assert (block.inputs, block.outputs) == (("b", "x", "i"), ("x",))


@pytest.mark.parametrize(
    ("body", "name"),
    [
        ("tags = []  #\nfor i in a:  #\n    tags.append(i)\ng(tags)", "_collect_tags"),
        ("if a.size:  #\n    raise E\ng()", "_validate_size"),
        ("if a == 'zip':\n    b.unpack()  #\ng()", "_handle_zip"),
        ("for x in a.entries:\n    b.check(x)  #", "_process_entry"),
        ("a.cover = b  #\na.save()  #", "_update_and_save_cover"),
        ("for i in a:  #\n    Invite.objects.create(user=i)", "_create_invite"),
        ("if a.method == 'POST':\n    g(b)  #\ng()", "_handle_post_request"),
        ("port = parse_int(a)  #\ng(port)", "_parse_port"),
    ],
)
def test_names(body, name):
    assert next(names_for(*block_of(body))) == name


@pytest.mark.parametrize(
    "body",
    [
        "a.notify()  #\ncontext = g(b)  #\ng(context)",
        "a.title = 1  #\nb.send()  #",
        "if a.pin:  #\n    m = g()\n    b[1] = m\nif a.email:  #\n    m = g(a.email, a.to, a.cc)\n"
        "    b[2] = g(m, a.email, a.to, a.cc)\n    b.send(m, a.email, a.to, a.cc)",
        "tags = []  #\nfor i in a:  #\n    tags.append(i)\ntags.append(b)\ng(tags)",
        "g()\n# Add more margin\na.margin += 1  #\nb.draw(g(b.rating, b.stars, b.width))  #",
    ],
)
def test_a_block_of_two_jobs_or_half_of_one_is_not_chosen(body):
    assert not any(jobs_of(*block_of(body)))
