"""The typist at the keyboard: one stretch, key by key, beside an assistant."""

import asyncio
import time
from dataclasses import dataclass, field

from bench.replay.typist import JUMP_SECONDS
from burnish_trainer.rewards.keystrokes import keystrokes


@dataclass
class Tally:
    """`waits` has one entry for each pause; `waits_shown` only those that ended in a suggestion."""

    waits: list = field(default_factory=list)
    waits_shown: list = field(default_factory=list)
    keys: int = 0
    saved: int = 0
    wrong: int = 0
    model_cpu: float = 0.0
    editor_cpu: float = 0.0


async def type_stretch(assistant, stretch, tally):
    """After each key the typist looks on until the next is due; in a pause, until an answer."""
    assistant.jump(stretch)
    await asyncio.sleep(JUMP_SECONDS)
    whole_shown = ""
    while stretch.rest:
        seconds, is_pause = stretch.rhythm()
        started = time.perf_counter()
        try:
            text = await asyncio.wait_for(assistant.suggest(stretch), None if is_pause else seconds)
        except TimeoutError:
            text = ""
        waited = time.perf_counter() - started
        if is_pause:
            tally.waits.append(waited)
            tally.waits_shown += [waited] * bool(text)
        await asyncio.sleep(max(0, seconds - waited))
        effect = keystrokes(text, stretch.rest)
        # What is left of a suggestion that is being typed through is not counted again.
        if text and not whole_shown.startswith(stretch.prefix + text):
            tally.wrong += effect.wrong
            whole_shown = stretch.prefix + text
        if effect.saved > 0:
            stretch.typed += len(text) - effect.wrong
            tally.saved += effect.saved
        else:
            stretch.press_key()
        tally.keys += 1
        assistant.edited(stretch)
        if effect.saved > 0 and not effect.wrong:
            assistant.accepted()
