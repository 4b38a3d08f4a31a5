"""`burnish mcp`, through the SDK's own client."""

import os
import subprocess

import pytest
from mcp import Client, StdioServerParameters

from burnish.mcp.server import build_server
from tests.score.project import BURNISH, CLEAN, WEAK, commit, git, write

UNTIDY = "import os\r\nimport sys\r\n\r\nprint(sys.argv)"


@pytest.mark.slow
async def test_it_serves_on_stdio(tmp_path):
    command = StdioServerParameters(
        command=BURNISH, args=["mcp", str(tmp_path)], env=dict(os.environ)
    )
    async with Client(command) as client:
        tools = (await client.list_tools()).tools
        manual = await client.call_tool("explain_rule", {"rule": "S307"})
    assert {it.name for it in tools} == {"score_file", "score_change", "explain_rule", "get_fixes"}
    assert all(it.annotations.read_only_hint and it.description for it in tools)
    assert manual.content[0].text.startswith("## code-injection")


@pytest.mark.usefixtures("without_workers")
async def test_it_answers_about_the_project_alone_and_changes_nothing(tmp_path):
    root = tmp_path / "project"
    write(root, {"src/a.py": CLEAN, "src/b.py": UNTIDY})
    commit(root)
    write(tmp_path, {"project/src/a.py": WEAK, "outside.py": WEAK})
    (root / "link.py").symlink_to(tmp_path / "outside.py")
    status = git(root, "status", "--porcelain", "--ignored")
    async with Client(build_server(root)) as client:
        file = (await client.call_tool("score_file", {"path": "src/a.py"})).structured_content
        change = (await client.call_tool("score_change", {})).structured_content
        diff = (await client.call_tool("get_fixes", {"path": "src/b.py"})).content[0].text
        both = [
            (await client.call_tool("get_fixes", {"path": "src/a.py", **more})).content[0].text
            for more in ({}, {"unsafe": True})
        ]
        refusals = [
            (await client.call_tool(tool, {key: value}), words)
            for tool, key, value, words in [
                ("score_file", "path", "../outside.py", "outside the project"),
                ("get_fixes", "path", "link.py", "outside the project"),
                ("score_file", "path", ".git/config", "no Python file"),
                ("score_change", "since", "nowhere", "no commit 'nowhere'"),
                ("explain_rule", "rule", "code-injecton", "Did you mean code-injection"),
            ]
        ]
    assert (file["path"], file["score"], file["findings"][0]["line"]) == ("src/a.py", 67, 2)
    assert ["literal_eval" in it for it in both] == [False, True]
    assert not change["passed"]
    assert [(it["path"], it["before"], it["after"]) for it in change["files"]] == [
        ("src/a.py", 100, 67)
    ]
    assert all(answer.is_error and words in answer.content[0].text for answer, words in refusals)
    assert git(root, "status", "--porcelain", "--ignored") == status
    subprocess.run(["git", "apply"], cwd=root, input=diff.encode(), check=True, capture_output=True)
    assert (root / "src/b.py").read_bytes() == UNTIDY.removeprefix("import os\r\n").encode()
