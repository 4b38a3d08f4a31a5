import pytest

from tests.random_model import make_teachable_qwen


@pytest.fixture(scope="session")
def teachable(tmp_path_factory):
    return make_teachable_qwen(tmp_path_factory.mktemp("teachable"))
