"""What follows a rename, and what has the same name but is left alone."""

import pytest

from tests.next_edit.keyboard import check

ONE_FILE = {
    "a local, in closures and f-strings": """
        total = 0
        def f(rows):
            «total→amount» = 0
            def add(n, total=⟦total→amount⟧):
                return total
            def reset():
                nonlocal ⟦total→amount⟧
                ⟦total→amount⟧ = 0
            print("é total", f"{⟦total→amount⟧}", rows.total, [total for total in ⟦total→amount⟧])
            return dict(total=⟦total→amount⟧)  # total
        def g():
            return total
        """,
    "a global": """
        __all__ = ["⟦LIMIT→MAX⟧"]
        «LIMIT→MAX» = 1
        class A:
            LIMIT = ⟦LIMIT→MAX⟧
            twice = LIMIT * 2
            def f(self):
                global ⟦LIMIT→MAX⟧
                ⟦LIMIT→MAX⟧ += self.LIMIT
        """,
    "an exception": """
        def f():
            try:
                pass
            except (e.A, B) as «error→fault»:
                print(⟦error→fault⟧)
        """,
    "an attribute": """
        class A:
            def __init__(self, size):
                self.«size→length» = size
            def grow(self, other):
                self.⟦size→length⟧ += other.size
        print(A(size=1).⟦size→length⟧)
        """,
    "a dataclass's field": """
        from dataclasses import dataclass
        @dataclass
        class A:
            «size→length»: int
        a = A(⟦size→length⟧=1)
        print(a.⟦size→length⟧, dict(size=1))
        """,
    "a property": """
        class A:
            @property
            def «size→length»(self): ...
            @⟦size→length⟧.setter
            def ⟦size→length⟧(self, value): ...
        """,
    "an alias": "import json as «j→js»\n⟦j→js⟧.loads(x.j)\n",
    "not an import": "from json import «load→loads»\nload(x)\n",
    "not a use": "def f(a):\n    print(«a→b», a)\n    return a\n",
    "not a later assignment": "def f(a):\n    «a→b» = a + 1\n    return a\n",
    "not a copy": "def «f→g»(): ...\ndef f(): ...\nf()\n",
    "not a copied parameter": "def f(«a→b», a):\n    return a\n",
    "overloads": """
        @overload
        def «f→g»(a: int): ...
        @overload
        def ⟦f→g⟧(a: str): ...
        def ⟦f→g⟧(a): ...
        """,
    "not to a name that is taken": "def f(b):\n    «a→b» = 1\n    return a\n",
    "not where it would be captured": "def f(«a→b»):\n    return ⟦a→b⟧, lambda b: a + b\n",
    "not to a keyword": "def f(«a→in»):\n    return a\n",
}


@pytest.mark.parametrize("text", ONE_FILE.values(), ids=ONE_FILE)
def test_in_one_file(text):
    check(app=text)


def test_a_function_through_imports():
    check(
        shop="def «total→amount»(rows): ...\nprint(⟦total→amount⟧([]))\n",
        api="from shop import ⟦total→amount⟧\n",
        user="import shop\nfrom api import ⟦total→amount⟧ as t\nt(shop.⟦total→amount⟧)\n",
        star="from shop import *\n⟦total→amount⟧(1)\n",
        test_shop="from api import ⟦total→amount⟧\ndef test():\n    assert ⟦total→amount⟧([])\n",
        other="def total(): ...\ntotal()\n",
        stranger="from other import total\nfrom math import total as t\ntotal()\n",
        broken="from shop import total\ndef (\n",
    )


def test_a_method_and_its_overrides():
    check(
        shapes="""
            class Shape:
                def «area→surface»(self): ...
                def twice(self):
                    return 2 * self.⟦area→surface⟧()
            class Country:
                def area(self): ...
            """,
        square="""
            from shapes import Country, Shape
            class Square(Shape):
                def ⟦area→surface⟧(self):
                    return super().⟦area→surface⟧()
            def f(shape: Shape, land: Country, unknown):
                return shape.⟦area→surface⟧(), land.area(), unknown.area()
            Square().⟦area→surface⟧()
            """,
        test_shapes="""
            from shapes import Shape
            class Fake(Shape):
                def ⟦area→surface⟧(self): ...
            """,
    )


def test_an_unknown_receiver_counts_only_for_a_name_that_is_the_projects_alone():
    check(a="class A:\n    def «send_bill→bill»(self): ...\ndef f(x):\n    x.⟦send_bill→bill⟧()\n")
    check(
        a="class A:\n    def «send_bill→bill»(self): ...\ndef f(x):\n    x.send_bill()\n",
        b="class B:\n    def send_bill(self): ...\n",
    )


def test_a_parameter_in_keywords_and_overrides():
    check(
        base="""
            class Store:
                def save(self, «force→always»=False):
                    return ⟦force→always⟧
                def load(self, force): ...
            """,
        disk="""
            from base import Store
            class Disk(Store):
                def save(self, ⟦force→always⟧=False):
                    super().save(⟦force→always⟧=⟦force→always⟧)
            def save(force):
                Disk().save(⟦force→always⟧=force)
                Disk().load(force=1)
            save(force=1)
            """,
    )


def test_a_constructors_parameter():
    check(
        base="""
            class A:
                def __init__(self, «size→length»): ...
                @classmethod
                def make(cls):
                    return cls(⟦size→length⟧=1)
            """,
        user="""
            from base import A as First
            class B(First):
                def __init__(self, size):
                    super().__init__(⟦size→length⟧=size)
            First(⟦size→length⟧=1), B(size=2)
            """,
    )
