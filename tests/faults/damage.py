"""Ways to harm files and processes."""

import os
import resource
from contextlib import contextmanager

import psutil
import pytest

from tests.serving import until

linux_only = pytest.mark.skipif(not hasattr(resource, "prlimit"), reason="needs Linux")


def overwrite(path, start, content):
    """Change some bytes in place, as a failing disk or a careless program does."""
    with path.open("r+b") as file:
        file.seek(start, os.SEEK_END if start < 0 else os.SEEK_SET)
        file.write(content)


@contextmanager
def full_disk(pid=0, room=0):
    """No file of the process can grow past `room` bytes."""
    before = resource.prlimit(pid, resource.RLIMIT_FSIZE)
    resource.prlimit(pid, resource.RLIMIT_FSIZE, (room, before[1]))
    try:
        yield
    finally:
        resource.prlimit(pid, resource.RLIMIT_FSIZE, before)


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def wait_for_the_end_of(processes):
    assert processes
    until(lambda: all(map(has_ended, processes)), 30)
