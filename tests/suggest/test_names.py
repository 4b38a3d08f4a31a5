"""Which names the project rules out at a cursor, and which it leaves alone."""

import pytest

from burnish.context.known import known_at
from burnish.context.missing_import import import_line, missing_imports
from burnish.index.project import Index
from burnish.prompt.context import Context
from burnish.prompt.names import violation
from burnish.quality.linter.summarising import index_text

PROJECT = {
    "shop/__init__.py": "",
    "shop/cart.py": """
from decimal import Decimal
class Cart:
    def __init__(self, owner):
        self.owner = owner
    def total(self): ...
class GiftCart(Cart):
    def wrap(self): ...
def pack(cart, *, size=1): ...
def loose(**options): ...
""",
    "shop/models.py": """
from django.db import models
import requests
import shop.compiled
class Check(models.Model):
    name = models.CharField()
    def ping(self): ...
class Client(requests.Session): ...
""",
}
TOP = """\
from datetime import timedelta as td
from shop import cart as carts
from shop.cart import Cart, loose, pack
from shop.models import Check, Client


def run(cart: Cart, client: Client, thing):
    check = Check.objects.get(pk=1)
    """


def place(source, may_use=lambda _: True, others=None):
    context = Context("shop/main.py", *source.split("¦"))
    files = PROJECT | (others or {}) | {context.path: context.prefix.rpartition("\n")[0]}
    index = Index({name: index_text(text) for name, text in files.items()})
    return context, known_at(context, index, context.path, may_use)


def ruled_out(line, above=TOP, **options):
    typed, text = line.split("¦")
    context, known = place(f"{above}{typed}¦\n", **options)
    return violation(known.names, context, text + "\n", 0)


@pytest.mark.parametrize(
    ("line", "instead"),
    [
        ("x = cart.¦price", "total"),
        ("x = cart.to¦t", "total"),
        ("¦cart.empty()", "wrap"),
        ("x = ¦check.months_list()", "ping"),
        ("x = carts.¦unpack", "pack"),
        ("pack(cart, ¦colour=1)", "size"),
        ("x = ¦timedelta(days=1)", "td"),
        ("x = ¦nothing.at_all", "thing"),
        ("from shop.¦basket import Basket", "cart"),
        ("¦import shop.orders", "models"),
    ],
)
def test_a_name_that_cannot_exist_is_ruled_out(line, instead):
    assert instead in ruled_out(line).allowed


@pytest.mark.parametrize(
    "line",
    [
        "x = cart.¦total() + cart.owner.anything + cart.wrap()",
        "cart.¦new_attribute = 1",
        "x = check.¦ping_set.count() + check.save() + check.get_name_display()",
        "x = ¦client.anything() + thing.anything()",
        "loose(¦anything=1)",
        "pack(¦cart == 1, size=dict(anything=2))",
        "x = ¦[row.id for row in thing]",
        'x = ¦"cart.price()"  # nothing()',
        "def ¦helper():",
        "from shop.¦compiled import anything",
        "from django.¦anything import cart",
        "x = ¦json.dumps(Decimal(1))",
        "x = cart.not_written_yet(¦1)",
    ],
)
def test_what_may_exist_is_left_alone(line):
    assert ruled_out(line) is None


@pytest.mark.parametrize(
    ("line", "instead"),
    [
        ("from shop.cart import ¦Basket", "Cart"),
        ("¦from shop.cart import Cart as C, unpack", "pack"),
        ("from shop.cart import (\n    Cart,\n    ¦Basket,", "GiftCart"),
        ("from shop import ¦basket", "cart"),
        ("from shop.cart import ¦Cart as Basket, Decimal, pack", None),
        ("from shop.cart import (Cart)\nx = ¦thing", None),
        ("from shop import ¦cart, compiled", None),
        ("from cart import ¦Basket", None),
    ],
)
def test_an_import_takes_only_what_its_module_has(line, instead):
    found = ruled_out(line, "import os\n")
    assert instead in found.allowed if instead else found is None


@pytest.mark.parametrize(
    ("others", "source"),
    [
        ({"app/email/__init__.py": "A = 1"}, "from email.¦message import Message"),
        ({"tests/redis/__init__.py": "A = 1"}, "from redis import ¦Redis"),
        ({"old/shop/__init__.py": "", "old/shop/cart.py": "B = 1"}, "from shop.cart import ¦Cart"),
        ({"shop/__init__.py": "__getattr__ = lazy()"}, "from shop import ¦anything"),
        ({"shop/__init__.py": "__path__ = extended()"}, "import shop.¦plugin"),
        ({"shop/big.py": "".join(f"A{n}=1\n" for n in range(20_001))}, "from shop.big import ¦B"),
        ({}, "from shop.¦_version import VERSION"),
        ({}, "from shop.cart import ¦NotYet\nNotYet()"),
    ],
)
def test_an_import_that_may_be_right_is_left_alone(others, source):
    typed, rest = source.split("¦")
    text, _, below = rest.partition("\n")
    context, known = place(f"{typed}¦\n{below}", others=others)
    assert violation(known.names, context, f"{text}\n", 0) is None


def test_a_name_in_a_bracketed_import_needs_no_import():
    context, known = place("from datetime import (  # (few)\n    date,\n    ¦\n)\n")
    assert missing_imports(context, "time,", known.imports) == ()


def test_no_name_is_inherited_from_an_excluded_file():
    source = "from shop.cart import Cart\nclass Mine(Cart):\n"
    source += "    def add(self):\n        x = 1\n        ¦"
    assert "owner" in str(place(source)[1].names)
    assert "owner" not in str(place(source, lambda name: name != "shop/cart.py")[1].names)


def test_a_variable_that_may_hold_something_else_is_not_known():
    assert ruled_out("x = cart.¦price", TOP + "cart = thing\n    ") is None
    assert ruled_out("x = ¦nothing()", "from shop.cart import *\n") is None


def test_no_name_comes_from_an_excluded_file():
    for above in (TOP, ""):
        _, known = place(above + "¦\n", may_use=lambda name: name != "shop/cart.py")
        assert not any(word in str(known) for word in ("total", "'size'", "Decimal", "GiftCart"))
        assert known.names.submodules == {}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("json.dumps(Decimal(1))", ("import json", "from decimal import Decimal")),
        ("dict(json=1, code='re.sub')", ()),
        ("[code for code in thing]", ()),
        ("thing.json()", ()),
    ],
)
def test_the_imports_that_a_text_needs(text, expected):
    context, known = place(TOP + "x = ¦\n")
    assert missing_imports(context, text, known.imports) == expected


@pytest.mark.parametrize(
    ("above", "line"),
    [
        ("x = ", 0),
        ('#!/bin/python\n"""Docs.\n\nimport this\n"""\n\nx = ', 5),
        ("# A licence.\nx = ", 1),
        ("import a\nfrom b import (\n    c,  # )\n)\n\ndef f(): ...\nimport late\nx = ", 4),
    ],
)
def test_an_import_goes_after_those_at_the_top(above, line):
    assert import_line(above) == line
