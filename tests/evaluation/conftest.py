import sys
from types import SimpleNamespace

import pytest

from burnish.cli import main


@pytest.fixture(autouse=True)
def tiny_model(tiny_qwen, tmp_path, monkeypatch):
    monkeypatch.setenv("BURNISH_MODEL", str(tiny_qwen))
    monkeypatch.setenv("BURNISH_THREADS", "1")
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def burnish(monkeypatch, capsys):
    """Run the command line in this process, which keeps the analyzers warm."""

    def run(*arguments, status=0):
        monkeypatch.setattr(sys, "argv", ["burnish", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        out, err = capsys.readouterr()
        assert ended.value.code == status, err
        return SimpleNamespace(out=out, err=err)

    return run
