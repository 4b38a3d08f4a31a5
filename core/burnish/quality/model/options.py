"""What a project may tune, resolved for one file."""

from dataclasses import asdict, dataclass, field

from burnish.quality.model.finding import Severity


@dataclass(frozen=True)
class Thresholds:
    """The largest sizes that are not a finding."""

    complexity: int = field(default=12, metadata={"counts": "A function's cyclomatic complexity"})
    nesting: int = field(default=4, metadata={"counts": "Levels of blocks in a function"})
    parameters: int = field(default=6, metadata={"counts": "A function's parameters"})
    function_lines: int = field(default=50, metadata={"counts": "A function's lines of code"})
    class_methods: int = field(default=20, metadata={"counts": "A class's methods"})
    file_lines: int = field(default=1000, metadata={"counts": "A file's lines of code"})
    duplicate_lines: int = field(default=6, metadata={"counts": "The lines of a repeated block"})


@dataclass(frozen=True)
class Options:
    """Rules are named by id. Hashable, so that it can be part of a cache key."""

    ignore: frozenset[str] = frozenset()
    severities: tuple[tuple[str, Severity], ...] = ()
    thresholds: Thresholds = field(default_factory=Thresholds)
    suppressions: bool = True

    def as_json(self) -> dict[str, object]:
        """The fields, as values that JSON can hold."""
        return asdict(self) | {"ignore": sorted(self.ignore)}


DEFAULT_OPTIONS = Options()
