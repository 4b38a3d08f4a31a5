"""Random functions that log all they do, and a way to run them."""

import asyncio
import inspect
import random
import re

NAMES = "abcde"
HEADS = [
    ("def main(a, b):", 0, "main(1, 2)"),
    ("def main(a, b):", 0, "main(1, 2)"),
    ("async def main(a, b):", 0, "main(1, 2)"),
    ("class C(Base):\n    __own = 7\n\n    def main(self, a, b):", 1, "C().main(1, 2)"),
    ("class C(Base):\n    @classmethod\n    def main(cls, a, b):", 1, "C.main(1, 2)"),
    ("class C(Base):\n    @staticmethod\n    def main(a, b):", 1, "C.main(1, 2)"),
    ("def outer(e):\n    def main(a, b):", 1, "outer(5)"),
]


class Writer:
    def __init__(self, seed):
        self.chance = chance = random.Random(seed)
        self.head, self.level, self.call = chance.choice(HEADS)
        self.yields = chance.random() < 0.15 and "async" not in self.head
        self.indent = chance.choice(["    ", "    ", "\t", "  "])

    def name(self):
        return self.chance.choice(NAMES)

    def value(self):
        x, y = self.name(), self.name()
        plain = [x, f"f({x})", f"f({x}, {y})", "f()", "f()"]
        odd = [
            f"({x} := f())",
            f"(t() and ({x} := f()))",
            f"[f({x}, {y}) for {x} in some()]",
            f"[({y} := f()) for _ in some()]",
            f"list(f({y}) for {x} in some())",
            f"later(lambda: {x})",
            f"later(lambda {x}={x}: ({x}, {y}))",
            f"later((f({y}) for _ in range(9)).__next__)",
            "f('''é\n        two\n  three''')",
            "f(\n1,  # one\n                    2)",
            *(["await w()"] * 3 * ("async" in self.head)),
            *([f"(yield {x})"] * 3 * self.yields),
            *(["self.__own", "super().base()"] * ("self" in self.head)),
        ]
        return self.chance.choice(odd if self.chance.random() < 0.2 else plain)

    def test(self):
        x = self.name()
        odd = [
            "t() or t()",
            "t() and not t()",
            "not (t() or t()) and t()",
            f"f({x}) == 1",
            f"{x} is not None",
            "len(some()) > 1",
            "(f()) not in (1, 2)",
            "t() if t() else t()",
            "0 < f() < 2",
            f"{x} := f()",
            "(t()\n    and t())",
        ]
        return self.chance.choice(["t()"] * 8 + ["not t()"] * 2 + odd)

    def simple(self, in_loop):
        x, y, value = self.name(), self.name(), self.value()
        roll = self.chance.random()
        if roll < 0.12:
            leaving = ["return", f"return {x}", "return 3", "raise ValueError"]
            return [self.chance.choice(leaving + ["break", "continue", "continue"] * in_loop)]
        odd = [
            [f"del {x}"],
            [f"{x}: int"],
            [f"{x} = f(); {y} = f()"],
            [f"{x}, {y} = f(), {value}"],
            [f"import math as {x}"],
            ["# why", f"f({value})  # how"],
            ["def inner():", f">return {x}", "later(inner)"],
            ["def inner():", ">nonlocal b", ">b = f()", "later(inner)"],
            [f"if t(): {x} = f()"],
            ["", "f(*now())"],
            ["f(*now())"],
            ["f(*now())"],
            [f"{x} = []", f"for {y} in some():", f">{x}.append({value})"],
            [f"{x} = []", "for i in some():", f">if {self.test()}:", f">>{x}.append(f(i, {y}))"],
            [f"{x} = {{}}", "for i in 1, 2:", ">if t():", ">>continue", f">{x}[i] = {value}"],
            [f"{x} = {{}}", "for i in some():", f">{x}[f()] = f()"],
            [f"{x} = set()", "for i in some():", f">for {y} in some():", f">>{x}.add(f(i))"],
            ["if t():", ">return 4", f"if {self.test()}:", ">return 4"],
            ["if t():", ">f(8)", f"elif {self.test()}:", ">f(8)", "else:", ">f(9)"],
        ]
        if roll < 0.35:
            return self.chance.choice(odd)
        return [self.chance.choice([f"{x} = {value}", f"{x} = f()", f"f({value})", f"{x} += 1"])]

    def compound(self, depth, in_loop):
        x, loop = self.name(), self.chance.choice(["for {} in some():", "while t():"])
        shapes = [
            [f"if {self.test()}:"],
            [f"if {self.test()}:"],
            [f"if {self.test()}:", "else:"],
            [f"if {self.test()}:", "else:"],
            [f"if {self.test()}:", f"elif {self.test()}:", "else:"],
            [loop.format(x)],
            [loop.format(x)],
            [loop.format(x), "else:"],
            ["try:", self.chance.choice(["except Exception:", f"except ValueError as {x}:"])],
            ["try:", "except ValueError:", "else:"],
            ["try:", *["except ValueError:"] * self.chance.randrange(2), "finally:"],
            [self.chance.choice(["with swallowing():", f"with closing() as {x}:"])],
            ["match f():"],
        ]
        lines = []
        for head in self.chance.choice(shapes):
            if head.startswith("match"):
                cases = (["case 1:"], [f"case {x} if t():"])
                inner = [it for case in cases for it in case + self.block(depth - 1, in_loop)]
                return [head, *(f">{line}" for line in inner)]
            lines += [head, *self.block(depth - 1, in_loop or head.startswith(("for", "while")))]
        return lines

    def block(self, depth, in_loop, counts=(1, 1, 1, 2, 3)):
        lines = []
        for _ in range(self.chance.choice(counts)):
            is_compound = depth > 0 and self.chance.random() < 0.55
            lines += self.compound(depth, in_loop) if is_compound else self.simple(in_loop)
        return [f">{line}" for line in lines]

    def program(self):
        start = [f">{name} = 0" for name in "cde" if self.chance.random() < 0.85]
        start = [">global d"] * (self.chance.random() < 0.1) + start
        body = [">" * self.level + line for line in start + self.block(3, False, (1, 2, 3))]
        end = [">return main(1, 2)"] * ("outer" in self.head)
        lines = [*self.head.replace("    ", ">").split("\n"), *body, *end]
        indented = (re.sub("^>+", lambda it: self.indent * len(it[0]), line) for line in lines)
        return "\n".join(line if line.strip() else "" for line in indented) + "\n"


def observed(code, call, seed):
    """All that a compiled program did and gave, with the choices of one seed."""
    chance, log, kept = random.Random(seed), [], []

    def shown(value):
        return re.sub(r" at 0x\w+", "", repr(value))

    def f(*values):
        log.append(shown(values))
        if chance.random() < 0.06:
            raise ValueError
        return chance.randrange(4)

    async def w():
        return f("awaited")

    class Manager:
        def __init__(self, swallows):
            self.swallows = swallows

        def __enter__(self):
            log.append("enter")
            return 6

        def __exit__(self, kind, *_):
            log.append(("exit", kind is None))
            return self.swallows

    space = {
        "f": f,
        "w": w,
        "t": lambda: log.append("test") or chance.random() < 0.6,
        "some": lambda: [chance.randrange(4) for _ in range(chance.randrange(3))],
        "later": lambda function: kept.append(function) or 1,
        "now": lambda: [function() for function in kept[-3:]],
        "swallowing": lambda: Manager(True),
        "closing": lambda: Manager(False),
        "Base": type("Base", (), {"base": lambda _: 9}),
        "c": "global",
    }
    exec(code, space)
    for step in (lambda: _finished(eval(call, space), log), space["now"]):
        try:
            log.append(shown(step()))
        except Exception as error:
            log.append("NameError" if isinstance(error, NameError) else type(error).__name__)
    return [*log, shown(space.get("d"))]


def _finished(result, log):
    if not (inspect.isgenerator(result) or asyncio.iscoroutine(result)):
        return result
    try:
        for sent in (None, *range(10_000)):
            log.append(re.sub(r" at 0x\w+", "", repr(result.send(sent))))
    except StopIteration as end:
        return end.value
