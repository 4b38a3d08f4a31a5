"""Made-up advisories in OSV's schema."""

import io
import json
import zipfile
from datetime import UTC, datetime


def record(name, package, *events, versions=(), **fields):
    ranges = [{"type": "ECOSYSTEM", "events": [dict([event.split()]) for event in events]}]
    affected = {
        "package": {"ecosystem": "PyPI", "name": package},
        "ranges": ranges,
        "versions": versions,
    }
    return {"id": name, "modified": datetime.now(UTC).isoformat(), "affected": [affected], **fields}


RECORDS = [
    record(
        "PYSEC-1",
        "web-kit",
        "introduced 0",
        "fixed 1.2",
        "introduced 2.0",
        "fixed 2.1",
        aliases=["CVE-1"],
    ),
    record(
        "GHSA-1",
        "Web_Kit",
        "introduced 0",
        "fixed 1.2",
        aliases=["CVE-1"],
        summary="Reads \x1b[2Jany file",
    ),
    record("PYSEC-2", "web-kit", "introduced 1.1", "fixed 1.10"),
    record("PYSEC-3", "web-kit", "introduced 0", withdrawn="2020-01-01T00:00:00Z"),
    record("PYSEC-4", "old-kit", "introduced 1.0", "last_affected 1.5"),
    record("PYSEC-5", "odd-kit", "introduced 0", "fixed r17-final", versions=["1.0", "junk"]),
]


def archive(records=RECORDS):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as files:
        for each in records:
            files.writestr(f"{each['id']}.json", json.dumps(each))
    return data.getvalue()
