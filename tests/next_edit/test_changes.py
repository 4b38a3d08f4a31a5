"""A new parameter, a change that is made twice, and the changes that are no one's typing."""

import pytest

from tests.next_edit.keyboard import Keyboard, check

CASES = {
    "a required parameter": """
        def send(to«→, body», cc=None): ...
        def f(body):
            send("a"⟦→, body⟧)
            send(("a")⟦→, body⟧, "b")
            send(to="a"⟦→, body=body⟧, cc="b")
            send(
                "a",  # first⟦→
                body,⟧
            )
            send(*body), other.send("a")
        """,
    "an optional one only where the caller has it": """
        def send(to«→, retries: int = 3»): ...
        def f(retries):
            send("a"⟦→, retries=retries⟧)
        def g():
            send("a")
        """,
    "a first one": "def now(«→zone»): ...\nzone = 1\nnow(⟦→zone⟧)\n",
    "an override": """
        class A:
            def run(self, x«→, fast=False»): ...
        class B(A):
            def run(self, x⟦→, fast=False⟧):
                super().run(x⟦→, fast=fast⟧)
        class C:
            def run(self, x): ...
        """,
    "a repeat": """
        log.«warn→warning»("a")
        log.«warn→warning»(b)
        warnings.warn("c")
        log.⟦warn→warning⟧("d")
        # log.warn("e")
        """,
    "a repeated argument": """
        requests.get(a«→, timeout=5»)
        requests.get("b"«→, timeout=5»)
        cache.get(c)
        requests.get(url(d)⟦→, timeout=5⟧)
        requests.get(e, timeout=5)
        """,
    "a repeat in two parts": """
        a: «Optional[→»int«]→ | None» = 1
        b: «Optional[→»str«]→ | None» = 1
        c: ⟦Optional[→⟧list[int]⟦]→ | None⟧ = 1
        """,
    "not if a place was passed over": "a.«b→c»(1)\na.b(2)\na.«b→c»(3)\na.b(4)\n",
    "a constant": "a «==→is» None\nb «==→is» None\nc ⟦==→is⟧ None\nd == 1\n",
    "not after once": "log.«warn→warning»(1)\nlog.warn(2)\nlog.warn(3)\n",
    "not a formatter's": "f(a«→,»)\nf(b«→,»)\nf(c)\n",
    "not another function's variable": """
        def f(a, b):
            print(«a→b»)
            print(«a→b»)
            print(⟦a→b⟧)
        def g(a):
            print(a)
        """,
}
APP = "def f(size):\n    print(size)\n    return size\n"


@pytest.mark.parametrize("text", CASES.values(), ids=CASES)
def test_in_one_file(text):
    check(app=text)


def test_other_files_get_the_argument_and_the_repeat():
    check(
        a="class A:\n    def __init__(self, x«→, y»): ...\n",
        b="from a import A\ndef f(y):\n    return A(1⟦→, y⟧)\n",
    )
    check(a="log.«warn→warning»(1)\n", b="log.«warn→warning»(2)\n", c="log.⟦warn→warning⟧(3)\n")


def test_an_argument_that_the_caller_lacks_is_a_placeholder():
    keyboard = Keyboard(app="def f(a): ...\nf(1)\n")
    change = keyboard.type("app.py", len("def f(a"), "", ", zone").change
    assert change.text[slice(*change.placeholder)] == "zone"


def test_a_place_that_is_edited_by_hand_leads_to_the_next():
    keyboard = Keyboard(app=APP)
    keyboard.retype("app.py", "size", "n")
    assert keyboard.retype("app.py", "size", "n").result == APP.replace("size", "n")


def test_a_function_that_was_just_written_can_be_renamed_in():
    keyboard = Keyboard(app="")
    assert keyboard.type("app.py", 0, "", APP) is None
    assert keyboard.retype("app.py", "size", "n").result == APP.replace("size", "n", 2)


def test_typing_elsewhere_hides_it():
    keyboard = Keyboard(app=APP)
    keyboard.retype("app.py", "size", "n")
    assert keyboard.retype("app.py", "print", "repr") is None


def test_undo_and_redo_offer_nothing():
    keyboard = Keyboard(app=APP)
    offer = keyboard.retype("app.py", "size", "n")
    assert keyboard.put("app.py", offer.result)
    assert [keyboard.put("app.py", it) for it in (offer.text, APP, offer.text)] == [None] * 3


def test_a_checkout_offers_nothing():
    keyboard = Keyboard(app=APP)
    keyboard.disk["app.py"] = APP.replace("size", "sizes", 1)
    assert keyboard.put("app.py", keyboard.disk["app.py"]) is None


def test_an_editors_own_rename_offers_nothing():
    keyboard = Keyboard(a="x.size()\nx.size()\n", b="x.size()\n", c="x.size()\n", d="x.size()\n")
    for file in ("a.py", "b.py", "c.py"):
        assert keyboard.put(file, keyboard.texts[file].replace("size", "length")) is None
