"""One editor window at work, and an account of all that its language server sent."""

import asyncio
from dataclasses import replace
from itertools import cycle

from bench.replay.assistants import Burnish
from bench.replay.sitting import Tally, type_stretch
from tests.lsp.client import PATIENCE

_CANCELLED = -32800
_WARNING = 2


class Window(Burnish):
    """`offered` and `taken` are the ids of suggestions. Each must end up in the store."""

    def __init__(self, name, editor, stretches):
        super().__init__(editor)
        self.name = name
        self.tally = Tally()
        self.offered, self.taken, self.errors = set(), set(), []
        self._stretches = stretches

    def type_until(self, ending):
        for stretch in cycle(self._stretches):
            asyncio.run(type_stretch(self, replace(stretch), self.tally))
            self.editor.settled(self.uri)
            self.editor.close(self.uri)
            del self.editor.versions[self.uri]
            self._read_messages()
            if ending.is_set():
                return

    def accepted(self):
        self.taken.add(_record_id(self.command))
        super().accepted()

    def quit(self):
        if status := self.editor.quit():
            self.errors.append(f"ended with status {status}")
        self._read_messages()
        if log := self.editor.log.strip():
            self.errors.append(f"logged {log[-500:]}")
        if late := sum(wait >= PATIENCE for wait in self.tally.waits):
            self.errors.append(f"{late} requests had no answer in {PATIENCE} s")

    def _read_messages(self):
        messages = self.editor.messages[:]
        del self.editor.messages[: len(messages)]
        for message in messages:
            if error := _error_in(message):
                self.errors.append(error)
            elif isinstance(result := message.get("result"), dict):
                self.offered.update(_record_id(it["command"]) for it in result.get("items", ()))


def _record_id(command):
    return command["arguments"][0]


def _error_in(message):
    method, params = message.get("method"), message.get("params")
    if "error" in message and message["error"]["code"] != _CANCELLED:
        return message["error"]["message"]
    if method == "window/showMessage" and params["type"] <= _WARNING:
        return params["message"]
    if method == "burnish/status" and params["state"] in ("failed", "off"):
        return f"the model is {params['state']}: {params['detail']}"
    return None
