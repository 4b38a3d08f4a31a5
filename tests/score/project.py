"""Small projects on disk, and the real command run in them."""

import io
import json
import os
import subprocess
import sys
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path
from unittest.mock import patch

from burnish.cli import main

BURNISH = str(Path(sys.executable).with_name("burnish"))
WEAK = "def load(text):\n    return eval(text)\n"
CLEAN = "def double(number):\n    return number * 2\n"


def write(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())


def notebook(*cells, **layout):
    """A notebook's text. A cell is its code, or a whole cell as a dict."""
    whole = [
        {"cell_type": "code", "metadata": {}, "outputs": [], "source": cell.splitlines(True)}
        if isinstance(cell, str)
        else cell
        for cell in cells
    ]
    document = {"cells": whole, "metadata": {}, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(document, **{"indent": 1, "ensure_ascii": False, **layout}) + "\n"


def burnish_score(folder, *arguments, stdin=b"", **environment):
    done = subprocess.run(
        [BURNISH, "score", *arguments],
        cwd=folder,
        input=stdin,
        capture_output=True,
        env=os.environ | environment,
        timeout=120,
    )
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    assert "Traceback" not in done.stderr, done.stderr
    return done


def files_of(done):
    return {file.pop("path"): file for file in json.loads(done.stdout)["files"]}


def git(folder, *arguments, check=True):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    isolated = {"GIT_CONFIG_GLOBAL": os.devnull, "XDG_CONFIG_HOME": str(folder / "none")}
    command = ["git", *identity, *arguments]
    return subprocess.run(
        command, cwd=folder, check=check, capture_output=True, env=os.environ | isolated
    ).stdout.decode()


def commit(folder):
    git(folder, "init", "-q", "-b", "main")
    git(folder, "add", "-A")
    git(folder, "commit", "-qm", "Change")


def burnish(folder, *arguments):
    """The command, run in this process."""
    out, err, status = io.StringIO(), io.StringIO(), 0
    argv = ["burnish", *map(str, arguments)]
    with chdir(folder), redirect_stdout(out), redirect_stderr(err), patch.object(sys, "argv", argv):
        try:
            main()
        except SystemExit as ending:
            status = ending.code
    return subprocess.CompletedProcess(argv, status, out.getvalue(), err.getvalue())
