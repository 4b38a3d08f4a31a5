"""What a file's name says of it."""

import re

_TEST_FILE = re.compile(r"(?:^|/)(?:tests?/|(?:test_[^/]*|[^/]*_test|tests?|conftest)\.\w+$)")


def is_test_file(path: str) -> bool:
    """Whether a file is named as tests are, or lies in a folder of tests."""
    return bool(_TEST_FILE.search(path.replace("\\", "/")))
