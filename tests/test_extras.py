"""The line that adds an extra installs the same Burnish, from where it came."""

import json
import shlex

import pytest

from burnish.extras import install_line

GIT = {"vcs": "git", "commit_id": "0a1b"}


@pytest.mark.parametrize(
    ("origin", "wanted"),
    [
        ({}, ["burnish[serve]"]),
        ({"url": "file:///a/b.whl", "archive_info": {}}, ["burnish[serve] @ file:///a/b.whl"]),
        ({"url": "file:///a%20b", "dir_info": {"editable": True}}, ["-e", "/a b[serve]"]),
        ({"url": "file:///a", "vcs_info": GIT}, ["burnish[serve] @ git+file://localhost/a"]),
        (
            {"url": "https://example.com/a", "vcs_info": GIT | {"requested_revision": "v1"}},
            ["burnish[serve] @ git+https://example.com/a@v1"],
        ),
    ],
)
def test_the_line_names_the_origin(tmp_path, monkeypatch, origin, wanted):
    installed = tmp_path / "burnish-0.1.0.dist-info"
    installed.mkdir()
    (installed / "METADATA").write_text("Name: burnish\nVersion: 0.1.0\n")
    (installed / "direct_url.json").write_text(json.dumps(origin))
    monkeypatch.syspath_prepend(tmp_path)
    assert shlex.split(install_line("serve"))[1:] == ["-m", "pip", "install", *wanted]
