"""What was asked for on the command line, and the recipe and the tasks that follow from it."""

from dataclasses import dataclass

from burnish.errors import BurnishError
from burnish.registry.model_choice import current_model
from burnish_trainer.kinds import KINDS
from burnish_trainer.kinds.kind import Scope, served_adapters
from burnish_trainer.recipe import Recipe, RecipeFile, read_recipe_file
from burnish_trainer.run.mining import History


@dataclass(frozen=True)
class TrainingRequest:
    """With a `history`, the run mines it first, and learns from that project alone."""

    recipe: str | None = None
    minutes: float | None = None
    steps: int | None = None
    resume: bool = False
    history: History | None = None

    def recipe_file(self) -> RecipeFile:
        """The recipe that it names, or the usual one."""
        return read_recipe_file(self.recipe or "personal")

    def recipe_for(self, file: RecipeFile, model: str | None) -> Recipe:
        """The whole recipe, with the command line's limits."""
        recipe = file.for_model(model).limited(self.minutes, self.steps)
        if self.history and not KINDS[recipe.kind].is_personal:
            raise BurnishError("a quality run learns from problems, not commits. Leave out --mine.")
        return recipe

    def scope(self) -> Scope:
        """What its run may hold out."""
        served = served_adapters(model) if (model := current_model()) else []
        seen = {id_ for adapter in served if adapter for id_ in adapter.trained_on}
        return Scope(seen, self.history.project if self.history else None)
