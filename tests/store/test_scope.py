"""Where an adapter is served, and the histories that began with the shipped one."""

import json
import subprocess

import pytest

from burnish.errors import BurnishError
from burnish.registry.adapters import Registry
from burnish.registry.scope import project_key
from tests.store.samples import adapter, burnish

BASE = "smollm2-135m"
SHIPPED = f"shipped-{BASE}"


def test_every_way_to_a_project_has_one_key(tmp_path):
    repo, link, tree, loose = (tmp_path / name for name in ("repo", "link", "tree", "loose"))
    (repo / "pkg").mkdir(parents=True)
    loose.mkdir()
    link.symlink_to(repo / "pkg")
    git = ["git", "-C", repo, "-c", "user.name=a", "-c", "user.email=a@b.c"]
    for words in (["init"], ["commit", "--allow-empty", "-ma"], ["worktree", "add", tree]):
        subprocess.run([*git, *words], check=True, capture_output=True)
    inside = (repo / "a.py", repo / "pkg/a.ipynb", repo / "gone/a.py", link / "a.py", tree / "a.py")
    assert {project_key(str(path)) for path in inside} == {str(repo)}
    assert project_key(str(loose / "a.py")) == str(loose)
    nowhere = ("", "a.py", "untitled:Untitled-1", f"{tmp_path}/gone/a.py", "/a\0/b", "/a" * 3000)
    assert set(map(project_key, nowhere)) == {""}


def test_a_project_gets_the_latest_choice_that_covers_it(tmp_path):
    registry = Registry()
    old, first, other, second = (adapter(tmp_path) for _ in range(4))

    def served():
        return [registry.active_in(BASE, project) for project in ("/a", "/b", "")]

    for made, projects in ((old, None), (first, ["/a"]), (other, ["/b"]), (second, ["/a"])):
        registry.activate(BASE, made.id, projects)
    registry.activate(BASE, other.id, ["/b"])
    assert (served(), registry.active(BASE)) == ([second, other, old], second)
    for made in (old, other):
        with pytest.raises(BurnishError, match="is served"):
            registry.remove(made.id)
    registry.remove(first.id)
    registry.activate(BASE, second.id)
    assert served() == [second] * 3
    registry.rollback(BASE)
    assert served() == [second, other, old]
    registry.rollback(BASE)
    assert served() == [old, other, old]


@pytest.mark.parametrize(
    ("history", "served"),
    [
        ([], [None]),
        ([("own", False)], ["own", None]),
        ([("own", False), (SHIPPED, True)], [SHIPPED, None]),
        ([("own", False), (SHIPPED, True), (None, True)], [None]),
        ([(None, True), ("own", False)], ["own", None]),
        ([(None, False), (SHIPPED, False), ("own", False)], ["own", SHIPPED, None, None]),
        ([(None, False), (SHIPPED, True), ("own", False)], ["own", SHIPPED, None]),
    ],
)
def test_an_earlier_releases_history_keeps_the_shipped_adapter_only_where_it_is_named(
    tmp_path, monkeypatch, history, served
):
    monkeypatch.delenv("BURNISH_SHIPPED_ADAPTERS")
    registry, ids = Registry(), {"own": adapter(tmp_path, parent=SHIPPED).id}
    entries = [
        {"time": 1, "base": BASE, "adapter": ids.get(id_, id_), "rollback": rollback}
        for id_, rollback in history
    ]
    registry.history_file.write_text(json.dumps(entries))
    for step, id_ in enumerate(served):
        if step:
            registry.rollback(BASE)
        assert registry.served(BASE) == {None: ids.get(id_, id_)}
    with pytest.raises(BurnishError, match="no earlier"):
        registry.rollback(BASE)


def test_projects_of_the_wrong_type_are_damage():
    entry = {"time": 1, "base": BASE, "adapter": None, "rollback": False, "projects": "/a"}
    Registry().history_file.write_text(json.dumps([entry]))
    with pytest.raises(BurnishError, match="damaged"):
        Registry().served(BASE)


@pytest.mark.slow
def test_the_commands_say_where(tmp_path, monkeypatch):
    monkeypatch.setenv("BURNISH_MODEL", BASE)
    made, other = adapter(tmp_path), adapter(tmp_path)
    use = ("adapters", "use", made.id, "--project")
    assert "not a folder" in burnish(*use, tmp_path / "gone", status=2).stderr
    assert f"{made.id} in {tmp_path}." in burnish(*use, tmp_path).stdout
    assert f"Served in {tmp_path}." in burnish("adapters", "list").stdout
    listed = json.loads(burnish("adapters", "list", "--json").stdout)
    assert [(it["active"], it["projects"]) for it in listed] == [
        (True, [str(tmp_path)]),
        (False, []),
    ]
    Registry().activate(BASE, other.id, ["/b"])
    Registry().activate(BASE, made.id, ["/c"])
    assert f"served in {tmp_path}." in burnish("adapters", "remove", made.id, status=2).stderr
    assert (
        burnish("adapters", "rollback").stdout == f"{BASE} is now served with no adapter in /c.\n"
    )
