"""The kinds of run. Each supplies its tasks, its rewards and its gate."""

from burnish.registry.adapter_folder import Kind
from burnish_trainer.kinds.kind import RunKind
from burnish_trainer.kinds.personal import PersonalRun
from burnish_trainer.kinds.quality import QualityRun

KINDS: dict[Kind, RunKind] = {"personal": PersonalRun(), "quality": QualityRun()}
