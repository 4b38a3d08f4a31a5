"""The model as the editor sees it: which server to use, and what to show of its state."""

import asyncio
import logging
import os
from collections.abc import Coroutine, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from lsprotocol import types

from burnish.errors import BurnishError
from burnish.extras import missing_modules
from burnish.registry.model_choice import requested_model
from burnish_lsp.suggest.link import Json, Link, Target
from burnish_lsp.suggest.served import adapter_for
from burnish_lsp.transport.server import BurnishServer

log = logging.getLogger(__name__)

_THINKING_AFTER = 0.25
_BLANK: Json = {"state": "off", "detail": ""} | dict.fromkeys(
    ("progress", "model", "adapter", "projects", "device", "limits")
)


class ModelState:
    """Sends `burnish/status`, and passes the server's notices on."""

    def __init__(self, server: BurnishServer) -> None:
        self.link: Link | None = None
        self.status = _BLANK
        self._server = server
        self._shown: Json = {}
        self._last_ready = _BLANK
        self._named = self._setting = ""
        self._visited: list[Path | None] = []
        self._told: set[str] = set()
        self._settled = asyncio.Event()
        self._tasks: set[asyncio.Task[None]] = set()
        self.snoozed_until: float | None = None

    @property
    def is_ready(self) -> bool:
        """Whether there is a model to ask. The last one serves on while another downloads."""
        return bool(self.link and self.status["model"] and self.status["state"] != "failed")

    def visit(self, file: Path | None) -> None:
        """The user is in this file, so the status names its adapter."""
        if self._visited != [file]:
            self._visited = [file]
            if self.status["projects"]:
                self.show()

    def connect(self) -> None:
        """Use the server and the model that the settings name."""
        settings = self._server.settings
        target = Target(settings.server_url.strip(), settings.server_token.strip())
        # Another model may start where the last one failed, so it need not wait for a retry.
        starts_anew = self.status["state"] == "failed" and settings.model != self._setting
        self._setting = settings.model
        if self.link and self.link.target == target and not starts_anew:
            self._ask_for_model()
            return
        self.disconnect("Connecting to the inference server", "loading")
        self.link = Link(target, self._named_model, self._on_event)
        if target.url:
            self._tell_once(
                f"Suggestions come from {target.url}, so the code that you edit leaves this "
                "machine. Clear the setting burnish.server.url to keep it here."
            )

    def disconnect(self, why: str, state: str = "off") -> None:
        """Stop using the server."""
        if self.link:
            self.link.close()
        self.link, self._named = None, ""
        self._on_event({"status": {"state": state, "detail": why}})

    async def loaded(self, seconds: float) -> None:
        """Wait a while for a model that is loading."""
        with suppress(TimeoutError):
            await asyncio.wait_for(self._settled.wait(), seconds)

    @contextmanager
    def thinking(self) -> Iterator[None]:
        """Show that the model is at work, if that takes long enough to notice."""
        timer = asyncio.get_running_loop().call_later(_THINKING_AFTER, self.show, "thinking")
        try:
            yield
        finally:
            timer.cancel()
            self.show()

    def show(self, state: str | None = None) -> None:
        """Send the status if it has changed."""
        status = self.status | {"state": state or self.status["state"]}
        status["adapter"] = adapter_for(self.status, self._present_file())
        snoozed_until = self.snoozed_until if self._server.settings.suggestions_enabled else None
        if snoozed_until:
            status |= {"state": "off", "detail": "Suggestions are snoozed."}
        is_named = bool(self.link and self.link.target.url)
        remote = is_named or bool(status.get("remote"))
        lacking = status["state"] == "failed" and not is_named and bool(missing_modules("serve"))
        status |= {"remote": remote, "missingExtra": lacking, "snoozedUntil": snoozed_until}
        if status != self._shown:
            self._shown = status
            self._server.protocol.notify("burnish/status", status)

    def in_background(self, work: Coroutine[Any, Any, object]) -> None:
        """Run something whose failure the user need not hear of."""

        async def run() -> None:
            try:
                await work
            except BurnishError as error:
                log.info("%s", error)

        task = asyncio.create_task(run())
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    def _on_event(self, event: Json) -> None:
        if event.get("offer"):
            self.in_background(self._offer_model(event["notice"], event["offer"]))
        elif "notice" in event:
            self._server.tell(event["notice"], types.MessageType.Info)
        if "status" not in event:
            return
        self.status = _BLANK | event["status"]
        is_local = self.link and not self.link.target.url
        self._server.served_model = self.status["model"] if is_local else None
        self.show()
        state = self.status["state"]
        (self._settled.clear if state == "loading" else self._settled.set)()
        # A bare install scores only, by choice: its status says how to add the engine.
        if state == "failed" and not self._shown["missingExtra"]:
            self._tell_once(f"No suggestions: {self.status['detail']}")
        elif state == "ready":
            if self.status.get("remote"):
                self._tell_once(
                    f"Suggestions come from {self.status['model']}, so the code that you edit "
                    "leaves this machine. Choose another model to keep it here."
                )
            self._tell_of_new_adapter()
            self._ask_for_model()

    def _tell_of_new_adapter(self) -> None:
        before, self._last_ready = self._last_ready, self.status
        earlier, adapter = (adapter_for(it, self._present_file()) for it in (before, self.status))
        if adapter and before["model"] == self.status["model"] and earlier != adapter:
            from burnish.registry.adapters import Registry  # slow to import, and seldom needed

            verdict = ""
            with suppress(BurnishError):
                verdict = Registry().get(adapter).verdict or ""
            message = f"Suggestions now come from the adapter {adapter}. {verdict}"
            self._server.tell(message.strip(), types.MessageType.Info)

    def _present_file(self) -> Path | None:
        in_roots = (root / "file.py" for root in self._server.roots)
        return self._visited[0] if self._visited else next(in_roots, None)

    def _named_model(self) -> str:
        named = self._server.settings.model.strip() or os.environ.get("BURNISH_MODEL")
        return requested_model(named) if named else ""

    def _ask_for_model(self) -> None:
        """Ask once for each change, so that windows with different settings do not take turns."""
        if self.link and not self.link.target.url and self._named != (named := self._named_model()):
            self.link.want()
            if self.is_ready:
                self._named = named
                if named != self.status["model"]:
                    self.in_background(self._change_model(self.link, requested_model(named)))

    async def _change_model(self, link: Link, name: str, *, keep: bool = False) -> None:
        try:
            await link.post("/burnish/model", {"name": name, "keep": keep})
        except BurnishError as error:
            self._server.tell(f"Still using {self.status['model']}: {error}")

    async def _offer_model(self, notice: str, name: str) -> None:
        change = types.MessageActionItem("Download and use it")
        question = types.ShowMessageRequestParams(types.MessageType.Info, notice, [change])
        if await self._server.window_show_message_request_async(question) and self.link:
            await self._change_model(self.link, name, keep=True)

    def _tell_once(self, message: str) -> None:
        if message not in self._told:
            self._told.add(message)
            self._server.tell(message)
