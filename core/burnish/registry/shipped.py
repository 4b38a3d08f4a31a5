"""Where the adapters that come with Burnish are. They stay in the package, in trainable form."""

import os
from pathlib import Path

PACKAGED = Path(__file__).parent / "shipped_adapters"
PREFIX = "shipped-"


def shipped_folders() -> list[Path]:
    """Their folders. BURNISH_SHIPPED_ADAPTERS names another place to look, or is 0 for none."""
    place = os.environ.get("BURNISH_SHIPPED_ADAPTERS")
    if place == "0":
        return []
    return sorted(Path(place or PACKAGED).absolute().glob(f"{PREFIX}*"))
