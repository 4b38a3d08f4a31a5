"""The models that the benchmarks run."""

from contextlib import contextmanager

from burnish.system.home import home_folder
from burnish_server.models.choice import resolve_model
from tests.random_model import QWEN_05B, make_random_qwen
from tests.serving import serving

RANDOM = "random-0.5b"


def add_model_option(parser):
    parser.add_argument(
        "--model",
        default="smollm2-135m",
        help=f"any model's name, or {RANDOM}: random weights in Qwen2.5-Coder 0.5B's shape",
    )


def model_named(name):
    """The model, made first if it is the random one. Set BURNISH_HOME to a scratch folder."""
    if name != RANDOM:
        return resolve_model(name)
    folder = home_folder("models") / RANDOM
    if not (folder / "model.safetensors").exists():
        make_random_qwen(folder, QWEN_05B)
    return resolve_model(str(folder))


@contextmanager
def served(model):
    """Burnish's server, once it is ready."""
    with serving(home_folder(), model) as server:
        status = server.status()
        print(f"{model.name}, adapter {status['adapter']}: {status['tuning']}", flush=True)
        yield server
