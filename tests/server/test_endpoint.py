"""The user's own server as the model: a real `llama-server`, and a stand-in for other dialects."""

import json
import shutil
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from bench.peer import llama_server
from burnish.errors import BurnishError
from burnish.prompt.context import Context
from burnish.prompt.formats import format_for
from burnish.registry.endpoint_name import parse_endpoint
from burnish_server.endpoint.model import Endpoint
from burnish_server.models.choice import Model, resolve_model
from burnish_server.suggest.suggester import Question, Suggester
from tests.lsp.client import Editor, edit
from tests.suggest.test_ghost_text import ADD, ON, items, records, texts, wait_for, why

TUNING = {"threads": 1, "flash_attention": False, "batch": 64}


@pytest.fixture
def program():
    return shutil.which("llama-server") or pytest.skip("llama-server is not on the PATH")


def test_suggestions_guard_and_records_work_through_llama_server(program, smollm):
    with (
        llama_server(program, smollm, TUNING) as (process, url),
        Editor(settings=ON | {"model": f"{url}/v1"}) as editor,
    ):
        uri = editor.open("untitled:a", ADD)
        status = wait_for(editor, "ready")
        assert (status["device"], status["remote"]) == (f"at {url}", False)
        assert all(it in status["limits"] for it in ("no adapters", "after the cursor"))
        [item] = items(editor, uri, 1, 11)
        editor.change(uri, edit(item["insertText"], 1, 11))
        cut_word = editor.open("untitled:b", "def add(a, b):\n    ret\n")
        assert texts(editor, cut_word, 1, 7) == ["urn a + b"]
        weak = editor.open("untitled:c", "import yaml\ndef load(f):\n    return yaml.l\n")
        assert not any(it.startswith("oad(") for it in texts(editor, weak, 2, 17))
        process.kill()
        process.wait()
        assert (texts(editor, cut_word, 0, 14), "cannot reach" in why(editor)) == ([], True)
        kept = records(editor)[0]
    assert (kept["kept"], kept["model"]) == ("a + b", f"{url}/v1")


def test_the_fill_in_format_is_found_from_the_servers_counts(program, tiny_qwen_gguf):
    with (
        llama_server(program, Model("tiny", tiny_qwen_gguf), TUNING) as (_, url),
        closing(Endpoint(parse_endpoint(url))) as endpoint,
    ):
        assert "<|file_sep|>" in format_for(endpoint.vocabulary).markers


@pytest.fixture
def stand_in():
    """Starts a server that gives each route's lines, and keeps what it was sent."""
    routes, received = {}, []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            size = int(self.headers.get("Content-Length", 0))
            received.append(
                (self.headers["Authorization"], json.loads(self.rfile.read(size) or "0"))
            )
            self.send_response(200 if self.path in routes else 404)
            self.end_headers()
            answer = routes.get(self.path, "")
            self.wfile.write((answer if isinstance(answer, str) else json.dumps(answer)).encode())

        do_POST = do_GET

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        routes["/v1/models"] = {"data": [{"id": "one:latest"}, {"id": "two"}]}
        yield f"http://127.0.0.1:{server.server_port}", routes, received
        server.shutdown()


def answer_of(name, **fields):
    with closing(Endpoint(parse_endpoint(name))) as endpoint:
        return Suggester(endpoint).answer(Question(Context("a.py", "x = ", "\n"), **fields))


@pytest.mark.parametrize(
    "served",
    [
        {
            "/v1/completions": {
                "choices": [{"text": " 42\n", "logprobs": {"token_logprobs": [-0.1]}}]
            }
        },
        {
            "/": "Ollama is running",
            "/api/generate": {"response": " 42\n", "logprobs": [{"logprob": -0.1}]},
        },
    ],
)
def test_the_dialects_of_vllm_and_ollama(stand_in, served, monkeypatch):
    url, routes, received = stand_in
    routes.update(served)
    monkeypatch.setenv("BURNISH_API_KEY", "key")
    [suggestion] = answer_of(f"{url}#one").suggestions
    assert (suggestion.text, suggestion.confidence) == ("42", pytest.approx(0.905, abs=0.001))
    key, body = received[-1]
    assert (key, body["model"], body["prompt"]) == ("Bearer key", "one:latest", "# a.py\nx =")


def test_without_probabilities_it_suggests_only_by_hand(stand_in):
    url, routes, _ = stand_in
    routes["/v1/completions"] = {"choices": [{"text": " 42\n"}]}
    assert "by hand" in answer_of(f"{url}#two").silence
    assert answer_of(f"{url}#two", by_hand=True).suggestions[0].text == "42"


@pytest.mark.parametrize(
    ("ending", "message"),
    [
        ("", "several models. Name one as .*#MODEL: one:latest, two"),
        ("#three", "no model 'three'"),
        ("#two", "status 404 at /v1/completions"),
        ("/page", "does not answer as OpenAI's API does"),
        ("?key=secret", "set BURNISH_API_KEY"),
        ("0000", "no valid host and port"),
    ],
)
def test_a_wrong_address_is_explained(stand_in, ending, message):
    url, routes, _ = stand_in
    routes["/page/v1/models"] = "<html>"
    with pytest.raises(BurnishError, match=message):
        answer_of(url + ending)


def test_only_loopback_counts_as_this_machine():
    hosts = ("localhost", "127.0.0.1", "[::1]", "localhost.example", "192.0.2.1")
    assert [parse_endpoint(f"http://{it}").is_local for it in hosts] == [True] * 3 + [False] * 2


def test_training_says_that_it_needs_the_models_files():
    with pytest.raises(BurnishError, match="is a server"):
        resolve_model("http://127.0.0.1:1")
