"""How the cost of scoring grows with the size of code that is hard on the analyzers.

python -m bench.cost [NAME ...] [--bytes N]

Each shape is scored at N bytes and at a tenth of that, in a process of its own. The peer is
ordinary code of the same size. Time is the processor's, and memory the peak of all processes.
"""

import argparse
import json
import subprocess
import sys
import time
from contextlib import suppress

import psutil

ORDINARY = "def total_{n}(items, rate):\n    kept = [it for it in items if it.size > {n}]\n    return rate * len(kept)\n\n\n"  # noqa: E501
# What comes first, what is repeated, and what comes last.
SHAPES = {
    "ordinary": ("", ORDINARY, ""),
    "loops": ("def f(a, b):\n", "    for x in a.t{n}: b.append(x.m{n}())\n", ""),
    "rebinding": ("def f(a, b):\n", "    if a.t{n}: b = b.m{n}()\n", ""),
    "undefined": ("x = [\n", "    name_{n},\n", "]\n"),
    "one-line": ("x = [", "name_{n}, ", "]\n"),
    "commented": ("", "# value_{n} = call(first, {n})\n", ""),
    "imports": ("", "import module_{n}\n", ""),
    "one-import": ("from a import (\n", "    name_{n},\n", ")\n"),
    "variables": ("def f():\n", "    value_{n} = {n}\n", ""),
    "chain": ("def f(v0):\n", "    v{m} = v{n} + 'a'\n", "    eval(v1)\n"),
    "returns": ("def f(a):\n", "    if a == {n}: return {n}\n", ""),
    "cases": ("def f(a):\n    match a:\n", "        case {n}: return 'v{n}'\n", ""),
    "tries": ("def f(a):\n", "    try: a = a.m{n}()\n    except: pass\n", ""),
    "in-a-loop": ("def f(a, s):\n    for x in a:\n", "        s += x.m{n}(a.count({n}))\n", ""),
    "files": ("def f():\n", "    f{n} = open('{n}')\n", ""),
    "methods": ("class A:\n", "    def m{n}(self): self.a{n} = self.m{m}()\n", ""),
    "classes": ("class C0: ...\n", "class C{m}(C{n}): ...\n", ""),
    "calls": ("", "def f{n}(a): return f{m}(eval(a))\n", ""),
    "tiny": ("", "def f{n}(): a\n", ""),
    "same-name": ("", "def f(a): return a + {n}\n", ""),
    "copies": ("", "def f{n}(a):\n" + "    a = a.step(1) + a.other(2)\n" * 8, ""),
    "parameters": ("def f(\n", "    a{n}=[],\n", "): ...\n"),
    "dictionary": ("x = {\n", "    'k{n}': ({n}, 'v{n}'),\n", "}\n"),
    "secrets": ("", "password_{n} = 'kq7Vw2zP{n}'\n", ""),
    "suppressed": ("", "eval(input({n}))  # noqa: S307\n", ""),
    "format": ("def f(a):\n    return f'", "{{a.b{n}}} ", "'\n"),
    "conditions": ("def f(a):\n    return (a", "\n        or a == {n}", ")\n"),
    "broken": ("", "def f{n}(a)\n    return a\n", ""),
}
SCORE = """
import json, sys, burnish
burnish.score("warm = 1")
print(flush=True)
print(json.dumps(burnish.score(sys.stdin.read()).error), flush=True)
"""


def text_of(name, size):
    first, repeated, last = SHAPES[name]
    count = size // len(repeated.format(n=size // 30, m=size // 30))
    return first + "".join(repeated.format(n=n, m=n + 1) for n in range(count)) + last


def cost_of(text):
    """Seconds, megabytes, and why it was not judged, if it was not."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with psutil.Popen([sys.executable, "-c", SCORE], **pipes) as child:
        child.stdout.readline()
        seconds, peak = {}, 0

        def look():
            size = 0
            with suppress(psutil.Error):
                for process in (child, *child.children(recursive=True)):
                    size += process.memory_info().rss
                    seconds[process.pid] = sum(process.cpu_times()[:2])
            return size

        look()
        at_rest = sum(seconds.values())
        child.stdin.write(text)
        child.stdin.close()
        while child.poll() is None:
            peak = max(peak, look())
            time.sleep(0.01)
        return sum(seconds.values()) - at_rest, peak / 1e6, json.loads(child.stdout.read())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(SHAPES))
    parser.add_argument("--bytes", type=int, default=200_000)
    options = parser.parse_args()
    usual = cost_of(text_of("ordinary", options.bytes))[0]
    print(f"{'shape':<12}{'seconds':>8}{'× a tenth':>11}{'× ordinary':>12}{'MB':>7}")
    for name in options.names or SHAPES:
        tenth = cost_of(text_of(name, options.bytes // 10))[0]
        seconds, megabytes, error = cost_of(text_of(name, options.bytes))
        figures = (
            f"{seconds:>8.1f}{seconds / tenth:>11.1f}{seconds / usual:>12.1f}{megabytes:>7.0f}"
        )
        print(f"{name:<12}{figures}  {(error or '')[:70]}", flush=True)


if __name__ == "__main__":
    main()
