"""Whether real packages still work after `--fix`. It runs their code, so name only trusted ones.

python -m bench.fixes FOLDER... [--python PYTHON]

A folder is an importable package, or a project whose tests to run, as FOLDER=PYTEST_ARGUMENTS.
Each is copied first. PYTHON must have what they depend on.
"""

import argparse
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

# Each module is imported in a process of its own, so that no other has prepared the way for it.
IMPORT_EACH = """
import importlib, os, sys
for name in sys.argv[1:]:
    if not (child := os.fork()):
        sys.argv[1:] = []
        null = os.open(os.devnull, os.O_RDWR)
        for stream in range(3):
            os.dup2(null, stream)
        __import__("signal").alarm(60)
        try:
            importlib.import_module(name)
        except BaseException:
            os._exit(1)
        os._exit(0)
    if os.waitpid(child, 0)[1] == 0:
        print(name, flush=True)
"""
OUTCOME = re.compile(r"^(\S+::.+?) (PASSED|FAILED|ERROR|SKIPPED|XFAIL|XPASS)\b", re.MULTILINE)


def run(command, folder):
    path = os.pathsep.join(map(str, [folder / "src", folder]))
    env = os.environ | {"PYTHONPATH": path, "PYTHONDONTWRITEBYTECODE": "1", "PYTHONHASHSEED": "0"}
    return subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True).stdout


def importable(python, package):
    files = (file.relative_to(package.parent) for file in sorted(package.rglob("*.py")))
    names = [".".join(file.with_suffix("").parts).removesuffix(".__init__") for file in files]
    names = [name for name in names if not name.endswith("__main__")]
    return set(run([python, "-c", IMPORT_EACH, *names], package.parent).split())


def outcomes(python, project, arguments):
    command = [python, "-m", "pytest", "-v", "-p", "no:cacheprovider", *shlex.split(arguments)]
    return set(OUTCOME.findall(run(command, project)))


def compare(given, python):
    """Prints one line, and gives whether all is as before."""
    name, has_tests, arguments = given.partition("=")
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(shutil.copytree(name, Path(scratch, Path(name).name), symlinks=True))

        def observe():
            return outcomes(python, copy, arguments) if has_tests else importable(python, copy)

        before, texts = observe(), {file: file.read_bytes() for file in copy.rglob("*.py")}
        run([sys.executable, "-P", "-m", "burnish", "score", "--fix", str(copy)], Path(scratch))
        fixed = sum(file.read_bytes() != text for file, text in texts.items())
        lost = sorted(before - observe())
    counted = "test results" if has_tests else "modules import"
    print(f"{copy.name:<22}{fixed:>4} files fixed{len(before):>7} {counted:<15}", end=" ")
    print(f"CHANGED: {lost}" if lost else "all the same after", flush=True)
    return bool(before) and not lost


def compare_all(compare, description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("folders", nargs="+", metavar="FOLDER")
    parser.add_argument("--python", default=sys.executable)
    options = parser.parse_args()
    results = [compare(given, options.python) for given in options.folders]
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    compare_all(compare, __doc__)
