"""Limits of control groups, read from a copy of the files that Linux shows."""

import pytest

from burnish.system.resources import free_memory, usable_cores
from tests.score.project import write

V2 = {"memory.current": "700\n", "memory.stat": "anon 500\ninactive_file 200\n"}
V1 = {"memory.usage_in_bytes": "700", "memory.stat": "inactive_file 9\ntotal_inactive_file 200\n"}


def machine(root, membership, groups):
    write(root, {"proc/self/cgroup": membership})
    for name, files in groups.items():
        write(root / "sys/fs/cgroup" / name, files)
    return root


@pytest.mark.parametrize(
    ("membership", "groups"),
    [
        ("0::/\n", {"": V2 | {"memory.max": "1000\n"}}),
        ("0::/a/b\n", {"a": V2 | {"memory.max": "1000"}, "a/b": V2 | {"memory.max": "max\n"}}),
        ("4:memory:/docker/f00\n0::/\n", {"memory": V1 | {"memory.limit_in_bytes": "1000"}}),
    ],
    ids=["a container", "a slice of systemd", "version 1"],
)
def test_a_limit_bounds_the_free_memory(tmp_path, membership, groups):
    assert free_memory(machine(tmp_path, membership, groups)) == 500


@pytest.mark.parametrize(("quota", "is_limited"), [("50000", True), ("-1", False), ("max", False)])
def test_a_quota_bounds_the_cores(tmp_path, quota, is_limited):
    old = {"cpu,cpuacct": {"cpu.cfs_quota_us": f"{quota}\n", "cpu.cfs_period_us": "100000\n"}}
    roots = [
        machine(tmp_path / "1", "3:cpu,cpuacct:/\n", old),
        machine(tmp_path / "2", "0::/\n", {"": {"cpu.max": f"{quota} 100000\n"}}),
    ]
    expected = 1 if is_limited else usable_cores(tmp_path / "no groups")
    assert [usable_cores(root) for root in roots] == [expected] * 2
