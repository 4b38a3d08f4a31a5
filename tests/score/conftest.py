import pkgutil

import pytest


@pytest.fixture
def without_workers(monkeypatch):
    """The same analysis in this process, which spares each run the start of a worker."""

    def map_batches(function, batches, _jobs, shared=()):
        return ((label, pkgutil.resolve_name(function)(items, *shared)) for label, items in batches)

    monkeypatch.setattr("burnish.project.workers.map_batches", map_batches)
    monkeypatch.delenv("PRE_COMMIT", raising=False)
