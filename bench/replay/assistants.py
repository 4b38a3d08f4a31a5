"""The two sides of the replay. Each edit goes to a real language server, which scores it."""

import asyncio
import json
import time

import httpx

from burnish.prompt.filters import fit
from burnish.prompt.formats import format_for
from burnish.prompt.sample import MAX_LINE_TOKENS
from burnish.prompt.window import FRESH_SHARE, first_tokens, last_tokens
from burnish_lsp.suggest.debounce import Debounce
from tests.lsp.client import ResponseError, edit, position


class Buffer:
    """Keeps the language server's copy of a stretch's file up to date."""

    def __init__(self, editor):
        self.editor = editor
        self.uri = ""
        self._shown = ""

    def jump(self, stretch):
        self.uri, self._shown = stretch.path.as_uri(), ""
        text = stretch.prefix + stretch.suffix
        if self.uri in self.editor.versions:
            self.editor.change(self.uri, text)
        else:
            self.editor.open(self.uri, text)
        self.moved(stretch)

    def edited(self, stretch):
        text = stretch.wanted[: stretch.typed] + stretch.closers
        start, end = end_of(stretch.before), end_of(stretch.before + self._shown)
        self.editor.change(self.uri, edit(text, *start, *end))
        self._shown = text
        self.moved(stretch)

    def moved(self, stretch):
        place = {"uri": self.uri, "position": position(*end_of(stretch.prefix))}
        self.editor.notify("burnish/cursor", place)


def end_of(text):
    return text.count("\n"), len(text.rpartition("\n")[2].encode("utf-16-le")) // 2


class Burnish(Buffer):
    """Asks the language server, as VS Code does."""

    command = None

    async def suggest(self, stretch):
        params = {
            "textDocument": {"uri": self.uri},
            "position": position(*end_of(stretch.prefix)),
            "context": {"triggerKind": 2},
        }
        request = self.editor.ask("textDocument/inlineCompletion", params)
        try:
            items = await asyncio.to_thread(self._items, request)
        except asyncio.CancelledError:
            self.editor.cancel(request)
            raise
        self.command = items[0]["command"] if items else None
        return items[0]["insertText"] if items else ""

    def _items(self, request):
        try:
            return self.editor.answer(request)["items"]
        except ResponseError:
            return []

    def accepted(self):
        self.editor.execute(self.command)


class Peer(Buffer):
    """A plain client of `llama-server`: the lines before the cursor in, one line out.

    It has Burnish's debounce and filters, and the smallest window that Burnish ever uses. It
    streams, so that the server notices at the next token when a request is given up.
    """

    def __init__(self, editor, url, vocabulary, budget, tokens=MAX_LINE_TOKENS):
        super().__init__(editor)
        # It closes a connection after a stream, and does not say that it will.
        limits = httpx.Limits(max_keepalive_connections=0)
        self._http = httpx.AsyncClient(base_url=url, timeout=None, limits=limits, trust_env=False)
        self._vocabulary, self._budget, self._tokens = vocabulary, budget, tokens
        self._debounce = Debounce()

    def edited(self, stretch):
        self._debounce.key(time.monotonic())
        super().edited(stretch)

    async def suggest(self, stretch):
        await asyncio.sleep(self._debounce.delay(time.monotonic()))
        route, body = self._request(stretch)
        body |= {"n_predict": self._tokens, "temperature": 0, "stop": ["\n"]}
        body |= {"cache_prompt": True, "stream": True}
        text = ""
        async with self._http.stream("POST", route, json=body) as response:
            async for line in response.raise_for_status().aiter_lines():
                if line.startswith("data: "):
                    text += json.loads(line.removeprefix("data: ")).get("content", "")
        return fit(stretch.prefix, stretch.suffix, text)

    def _request(self, stretch):
        fills_in = format_for(self._vocabulary).reads_suffix
        suffix_tokens = int(0.15 * self._budget) if fills_in else 0
        above, _, line = stretch.prefix.rpartition("\n")
        room = int(FRESH_SHARE * self._budget) - suffix_tokens
        above = last_tokens(above, self._vocabulary, room).partition("\n")[2] + "\n"
        if not fills_in:
            return "/completion", {"prompt": above + line}
        suffix = first_tokens(stretch.suffix, self._vocabulary, suffix_tokens)
        return "/infill", {"input_prefix": above, "prompt": line, "input_suffix": suffix}

    def accepted(self):
        pass
