"""What the serving engine writes for one case."""

from burnish_server.inference.engine import Engine
from burnish_server.suggest.generate import generate
from burnish_server.suggest.offers import offers
from burnish_server.suggest.suggester import DEFAULT_THRESHOLD
from burnish_trainer.data.prompts import prompt_for
from burnish_trainer.evaluation.bodies import write_body
from burnish_trainer.evaluation.cases import Case

# A CPU's usual budget would cut the signature off HumanEval's longest prompts.
_WHOLE_PROMPT_TOKENS = 1024


def write(engine: Engine, case: Case, threshold: float | None) -> str:
    """Greedy. A gap must be filled; in the user's code, it is what the server would show."""
    if case.whole:
        return write_body(engine, prompt_for(case.task, engine.vocabulary, _WHOLE_PROMPT_TOKENS))
    prompt = prompt_for(case.task, engine.vocabulary, None)
    if not case.is_feedback:
        return generate(engine, prompt).text
    served = DEFAULT_THRESHOLD if threshold is None else threshold
    return offers(engine, prompt, served, whole=False).at(served)
