import random
import subprocess
import sys
import zlib
from contextlib import closing
from sqlite3 import connect

from burnish.feedback.record import Record
from burnish.feedback.store import FeedbackStore
from burnish.registry.adapters import Registry

BURNISH = [sys.executable, "-m", "burnish"]


def record(id_="one", **fields):
    usual = {"time": 1000.0, "path": "/project/a.py", "prefix": "x = ", "suffix": "\n"}
    verdict = {"suggestion": "f(1)", "outcome": "accepted", "kept": "f(1)"}
    return Record(id_, **(usual | verdict | fields))


def source(lines, seed=0):
    numbers = random.Random(seed)
    return "".join(f"value_{numbers.getrandbits(60)} = {line}\n" for line in range(lines))


def add(*records):
    with FeedbackStore() as store:
        return store.add(records)


def stored():
    with FeedbackStore() as store:
        return list(store.records())


def everything_on_disk(home):
    """Every byte in the home folder, and every chunk unpacked."""
    with closing(connect(home / "feedback.db")) as connection:
        chunks = [zlib.decompress(c) for (c,) in connection.execute("SELECT packed FROM chunks")]
    return b"".join([*chunks, *(file.read_bytes() for file in home.iterdir() if file.is_file())])


def adapter(tmp_path, base="smollm2-135m", **fields):
    (tmp_path / "adapter.gguf").write_bytes(b"weights")
    return Registry().add(tmp_path, base=base, kind="personal", **fields)


def burnish(*arguments, feed="", status=0, cwd=None):
    done = subprocess.run(
        [*BURNISH, *map(str, arguments)], input=feed, capture_output=True, text=True, cwd=cwd
    )
    assert (done.returncode, "Traceback" in done.stderr) == (status, False), done.stderr
    return done


def python(code, *arguments):
    return subprocess.Popen(
        [sys.executable, "-c", code, *map(str, arguments)], stdout=subprocess.PIPE, text=True
    )
