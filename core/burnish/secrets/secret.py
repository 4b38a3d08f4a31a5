"""A secret that was found, and the name that gave it away."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Label:
    """The name under which a value stands.

    A `weak` name, such as `key`, also needs a value that looks like a secret. A `direct` one is
    the value's own, and not just that of something around it.
    """

    name: str
    weak: bool = False
    direct: bool = True


@dataclass(frozen=True)
class Secret:
    """A span of the text. `label` is None where the value's form alone gave it away.

    All are masked. Only those that are `certain` are worth a finding.
    """

    start: int
    end: int
    label: Label | None = None
    certain: bool = False
    is_number: bool = False
