import pytest
import torch

from tests.random_model import make_teachable_qwen

QUICK = "learning_rate = 5e-3\nsamples = 4\ngroups = 1\nrehearse = 0\n"


@pytest.fixture(scope="session")
def teachable(tmp_path_factory):
    return make_teachable_qwen(tmp_path_factory.mktemp("teachable"))


@pytest.fixture
def recipe(teachable, tmp_path, monkeypatch):
    """Choose the tiny model, and write a recipe for it."""
    monkeypatch.setenv("BURNISH_MODEL", str(teachable))
    # On a model this small, threads only wait for each other.
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    monkeypatch.setattr("burnish_server.inference.tuning.physical_cores", lambda: 1)
    threads = torch.get_num_threads()
    torch.set_num_threads(1)

    def write(more="", imitate=0):
        (tmp_path / "quick.toml").write_text(f"{QUICK}imitate = {imitate}\n{more}")
        return str(tmp_path / "quick.toml")

    yield write
    torch.set_num_threads(threads)
