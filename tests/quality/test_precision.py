"""Where ruff or ty would report sound code, and its faulty twin that must still be found."""

import pytest

from burnish.quality import score

BOX = "class Box:\n    def __init__(self):\n        self.size = 1\n\n    def show(self):\n"
LOOP = "def run(rows, tasks):\n    for row in rows:\n"
CASES = [
    (
        "unknown-attribute",
        BOX + "        return self.sise\n",
        BOX.replace("Box", "BoxMixin") + "        return self.sise\n",
    ),
    (
        "unknown-attribute",
        "from datetime import datetime\nprint(datetime.now(datetime.timezone.utc))\n",
        "class date:\n    pass\n\n\nprint(date.added_by_a_plugin)\n",
    ),
    ("unknown-attribute", "import os\nos.make_dirs('a')\n", "import os\nprint(os.O_RARE)\n"),
    (
        "unknown-attribute",
        "def f(name: str):\n    return name.length\n",
        "def f(name: str):\n    try:\n        return name.length\n"
        "    except AttributeError:\n        return 0\n",
    ),
    (
        "unsupported-operation",
        "def f(count: int):\n    return count[0]\n",
        BOX.replace("= 1", "= None") + "        return self.size[0]\n",
    ),
    (
        "wrong-arguments",
        BOX + "        return Box(1)\n",
        "class Mixin:\n    def __init__(self, size):\n        super().__init__(size)\n",
    ),
    (
        "wrong-arguments",
        "import json\njson.dump({})\n",
        "import os\ndef f(a, env):\n    run = os.execve if env else os.execv\n"
        "    run(a, [a], env)\n",
    ),
    ("wrong-type", "LIMIT: int = 'ten'\n", "def f(n: str):\n    n = int(n)\n    return n\n"),
    (
        "captured-loop-variable",
        LOOP + "        tasks.append(lambda: row.a + row.b)\n",
        LOOP + "        tasks.arrange(lambda task: task.cost(row))\n",
    ),
    (
        "captured-loop-variable",
        LOOP + "        def show():\n            return row\n        tasks.append(show)\n",
        LOOP + "        def show():\n            return row\n        tasks.append(show())\n",
    ),
    (
        "call-in-default",
        "import uuid\ndef f(key=uuid.uuid4()):\n    return key\n",
        "from fastapi import Depends\ndef f(user=Depends(print)):\n    return user\n",
    ),
    ("useless-expression", "def f(file):\n    file.close\n", "def f(reply):\n    reply.content\n"),
    (
        "unused-import",
        "import json\n",
        "try:\n    import json\nexcept ImportError:\n    print(0)\n",
    ),
    ("undefined-name", "print(RED)\n", "globals().update(RED=1)\nprint(RED)\n"),
    (
        "unspecified-encoding",
        "with open(str(1), encoding=None) as file:\n    file.flush()\n",
        "def open(path, encoding=None):\n    return path, encoding\n",
    ),
    ("unknown-attribute", BOX + "        self.shwo()\n", BOX + "        self.next_token()\n"),
    (
        "commented-out-code",
        "# size = 1\n# print(size)\n",
        "# KEY(block), END\n# [ *alias, value ]\n",
    ),
    (
        "raw-orm-sql",
        "def f(a, b):\n    a.objects.extra(where=[b])\n",
        "def f(a, b):\n    a.extra(b)\n",
    ),
    (
        "unknown-attribute",
        "import json\njson.parse('')\n",
        "import codecs\ncodecs.make_identity_dict([])\n",
    ),
    (
        "unsupported-operation",
        "def f(rows: list[int]):\n    done = rows.sort()\n    return done[0]\n",
        BOX.replace("= 1", "= None") + "        done = self.size\n        return done[0]\n"
        "def f():\n    done = list()\n",
    ),
    (
        "wrong-arguments",
        "class A:\n    def make(cls, a):\n        return cls\nA.make(1)\n",
        "class A:\n    def make(cls, a):\n        return cls\n"
        "    make = classmethod(make)\nA.make(1)\n",
    ),
    ("repeated-key", "T = {1: 1, 2: 2, 1: 3, 2: 4}\n", "T = {1: 1}, {1: 2}\n"),
    (
        "exhausted-iterator",
        "def f(a):\n    it = iter(a)\n    for b in a:\n        print(b, list(it))\n",
        "def f(a):\n    it = iter(a)\n    for b in enumerate(it):\n        print(b, list(it))\n",
    ),
    (
        "roundabout-logic",
        "def f(a):\n    if a > 1:\n        return True\n    return False\n",
        "def f(a):\n    if a.shut():\n        return False\n    a.wait()\n"
        "    if a.lost():\n        return False\n    return True\n",
    ),
    ("debugger-call", "import pdb\npdb.set_trace()\n", "import pdb\nprint(pdb.Pdb)\n"),
    (
        "unchecked-zip",
        "def f(a, b):\n    return dict(zip(a, b))\n",
        "def f(a):\n    return dict(zip(a, a[1:]))\n",
    ),
]


@pytest.mark.parametrize(("rule", "faulty", "sound"), CASES, ids=[case[0] for case in CASES])
def test_the_fault_is_found_once_and_its_sound_twin_is_not(rule, faulty, sound):
    assert [finding.rule for finding in score(faulty).findings].count(rule) == 1
    report = score(sound)
    assert report.error is None
    assert rule not in [finding.rule for finding in report.findings]


@pytest.mark.parametrize(
    ("body", "severity"),
    [
        ("seen.append(1)", "medium"),
        ("return seen", "medium"),
        ("return len(seen)", "low"),
        ("yield seen", "medium"),
        ("seen.clear()", "low"),
        ("del seen[:1]", "low"),
        ("seen = list(seen)\n    seen.append(1)\n    return seen", "low"),
        ("seen.append(1)\n    seen = list(seen)\n    return seen", "medium"),
        ("if input():\n        seen = list(seen)\n    seen.append(1)", "medium"),
    ],
)
def test_a_mutable_default_is_graver_where_it_can_change(body, severity):
    (finding,) = score(f"def f(seen=[]):\n    {body}\n").findings
    assert (finding.rule, finding.severity) == ("mutable-default", severity)


CAUGHT = "import traceback\ntry:\n    traceback.go()\nexcept:\n    "
LOCKED = (
    "def f(lock, safe, done):\n    if safe:\n        lock.acquire()\n    print(done)\n"
    "    if safe:\n        lock.release()\n"
)
INNER = "\n    try:\n        {}\n    except:\n        print()\n"
OUTER = "import traceback\ntry:\n    print()\n"
SHARED = "class A:\n    all = []\n    def add(self):\n        self.all.append(1)\n"


@pytest.mark.parametrize(
    ("rule", "grave", "mild"),
    [
        ("bare-except", CAUGHT + "print()\n", CAUGHT + "traceback.print_exc()\n"),
        (
            "mutable-default",
            "def f(seen={}):\n    seen[1] = 1\n",
            "def f(cache={}):\n    cache[1] = 1\n",
        ),
        (
            "lock-not-released",
            LOCKED.replace("if safe:\n        lock.r", "if done:\n        lock.r"),
            LOCKED,
        ),
        (
            "bare-except",
            "def close(self):" + INNER.format("self.go()"),
            "def __del__(self):" + INNER.format("self.go()"),
        ),
        (
            "bare-except",
            OUTER + "except OSError:" + INNER.format("input()"),
            OUTER + "finally:" + INNER.format("input()"),
        ),
        (
            "bare-except",
            OUTER + "except OSError:" + INNER.format("input()"),
            OUTER + "except OSError:" + INNER.format("traceback.print_exc()"),
        ),
        (
            "mutable-default",
            "def f(todo=[1]):\n    todo.pop()\n",
            "def f(todo=[]):\n    todo.pop()\n",
        ),
        ("shared-class-state", SHARED, SHARED + "        return A.all\n"),
    ],
)
def test_a_habit_that_is_plainly_meant_is_milder(rule, grave, mild):
    found = [it for code in (grave, mild) for it in score(code).findings if it.rule == rule]
    assert [finding.severity for finding in found] == ["medium", "low"]
