import os
import signal
from contextlib import ExitStack

import pytest
from hypothesis import settings

from burnish.registry.adapters import Registry
from tests.serving import serving, stop_server

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
# Tests know what the bare model writes. Those of the shipped adapter turn it on again.
os.environ["BURNISH_SHIPPED_ADAPTERS"] = "0"
# A background job ignores Ctrl-C, and would pass that on to the commands that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch, converted_models):
    """A fresh BURNISH_HOME for each test, and for the processes that it starts."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("BURNISH_HOME", str(folder))
    monkeypatch.delenv("BURNISH_MODEL", raising=False)
    (folder / "models").symlink_to(converted_models)
    yield folder
    stop_server(folder)


@pytest.fixture(scope="session")
def converted_models(tmp_path_factory):
    """One folder of converted models and their timings, for every test's home."""
    return tmp_path_factory.mktemp("models")


@pytest.fixture(scope="session")
def smollm(tmp_path_factory, converted_models):
    """The real 135M model, downloaded and converted."""
    from burnish_server.models.choice import resolve_model

    folder = tmp_path_factory.mktemp("home")
    (folder / "models").symlink_to(converted_models)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BURNISH_HOME", str(folder))
        return resolve_model("smollm2-135m")


@pytest.fixture(scope="session")
def tiny_qwen(tmp_path_factory):
    """The folder of a small random-weight Qwen2 model with fill-in tokens."""
    from tests.random_model import make_random_qwen

    return make_random_qwen(tmp_path_factory.mktemp("tiny") / "tiny-qwen")


@pytest.fixture(scope="session")
def tiny_qwen_gguf(tiny_qwen):
    from burnish_server.convert.model import convert_model

    convert_model(tiny_qwen, tiny_qwen.with_suffix(".gguf"), "f16")
    return tiny_qwen.with_suffix(".gguf")


@pytest.fixture
def add_adapter(tmp_path, tiny_qwen, tiny_qwen_gguf):
    """Register a random adapter for the tiny model. Another `width` fits another base."""
    from burnish_server.convert.adapter import convert_adapter
    from tests.random_model import make_random_adapter

    def add(width=64, **fields):
        make_random_adapter(tmp_path, width)
        convert_adapter(tmp_path, tiny_qwen_gguf, tmp_path / "adapter.gguf")
        return Registry().add(tmp_path, base=str(tiny_qwen), kind="personal", **fields)

    return add


@pytest.fixture
def start_server(home):
    """Start `burnish serve` in this test's home: `start_server(model, *flags)` gives a `Served`."""
    with ExitStack() as servers:
        yield lambda *args, **options: servers.enter_context(serving(home, *args, **options))


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if not {"smollm", "tiny_qwen", "teachable"}.isdisjoint(item.fixturenames):
            item.add_marker("model")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """In CI, a test of a real model or editor may not be skipped."""
    report = yield
    is_real = item.get_closest_marker("model") or item.get_closest_marker("editor")
    if report.skipped and is_real and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"skipped in CI: {report.longrepr[2]}"
    return report
