import json
import signal
import subprocess
import threading

import psutil
import pytest

from tests.score.project import BURNISH, CLEAN, WEAK, write

pytestmark = pytest.mark.slow


def test_each_change_is_scored_until_interrupted(tmp_path):
    write(tmp_path, {"src/a.py": CLEAN, "burnish.toml": ""})
    command = [BURNISH, "score", "src", "--watch", "--format", "json"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=tmp_path, text=True, **pipes) as process:
        deadline = threading.Timer(120, process.kill)
        deadline.start()

        def scores():
            return {f["path"]: f["score"] for f in json.loads(process.stdout.readline())["files"]}

        try:
            assert scores() == {"src/a.py": 100}
            write(tmp_path, {"draft": WEAK})
            (tmp_path / "draft").replace(tmp_path / "src/a.py")
            assert scores() == {"src/a.py": 67}
            write(tmp_path, {"burnish.toml": "ignore = ["})
            assert any("not valid TOML" in line for line in process.stderr)
            write(tmp_path, {"burnish.toml": 'ignore = ["S307"]'})
            assert scores() == {"src/a.py": 100}
            (tmp_path / "src/a.py").unlink()
            assert scores() == {}
            assert psutil.Process(process.pid).children() == []
            process.send_signal(signal.SIGINT)
            assert process.wait() == 130
            assert "Traceback" not in process.stderr.read()
        finally:
            deadline.cancel()
            process.kill()
