"""What LSP and JSON-RPC ask of a server at the edges, where pygls does otherwise."""

import json
import subprocess

import pytest

from burnish_lsp.transport.framing import MAX_MESSAGE
from tests.lsp.client import BURNISH

NEWER_CLIENT = {
    "capabilities": {
        "general": {"positionEncodings": ["utf-7", "utf-8"]},
        "textDocument": {
            "hover": {"contentFormat": ["html", "plaintext", "markdown"]},
            "documentSymbol": {"symbolKind": {"valueSet": [1, 99]}},
        },
    },
    "trace": "compact",
    "initializationOptions": {
        "burnish": {"suggestions": {"enabled": False}},
        "another": {"jsonrpc": "2.0", "id": 1, "method": "textDocument/hover"},
    },
}
PLACE = {"textDocument": {"uri": "untitled:a"}, "position": {"line": 0, "character": 1}}


def framed(body, header=b"Content-Length: %d\r\n\r\n"):
    return header % len(body) + body


def message(method, params=None, **fields):
    fields |= {"method": method} if params is None else {"method": method, "params": params}
    return json.dumps({"jsonrpc": "2.0", **fields}).encode()


def opening(uri):
    item = {"uri": uri, "languageId": "python", "version": 1, "text": "eval(input())\n"}
    return framed(message("textDocument/didOpen", {"textDocument": item}))


def read_message(stream):
    length = int(stream.readline().split()[1])
    while stream.readline().strip():
        pass
    return json.loads(stream.read(length))


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    """All that one server sends to a client that breaks each rule once, and its exit status."""
    other_headers = b"content-type: application/vscode-jsonrpc\r\ncontent-length:%d\r\n\r\n"
    start = [
        framed(message("textDocument/hover", PLACE, id="early")),
        opening("untitled:early"),
        framed(message("initialize", NEWER_CLIENT, id="first")),
        framed(message("initialize", NEWER_CLIENT, id="second")),
        framed(b"{not}"),
        framed(b"[" * 100_000),
        framed(b""),
        framed(b"[]"),
        framed(b'{"id": "versionless", "method": "shutdown"}'),
        framed(b" " * (MAX_MESSAGE + 1)),
        b"no header" * 20_000 + b"\r\n",
        opening("untitled:a"),
        framed(message("textDocument/hover", PLACE, id="hover"), other_headers),
    ]
    end = [message("shutdown", id="last"), message("textDocument/hover", PLACE, id="late")]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BURNISH_HOME", str(tmp_path_factory.mktemp("home")))
        server = subprocess.Popen(BURNISH, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    with server:
        server.stdin.writelines(start)
        server.stdin.flush()
        output = server.stdout
        sent = [read_message(output)]
        while sent[-1].get("id") != "hover":
            sent.append(read_message(output))
        server.stdin.write(b"".join(map(framed, [*end, message("exit")])))
        server.stdin.flush()
        while output.peek():
            sent.append(read_message(output))
    return sent, server.returncode


@pytest.fixture
def answers(session):
    return {each["id"]: each for each in session[0] if "id" in each}


@pytest.mark.slow
def test_a_request_out_of_turn_gets_the_code_that_the_specification_names(session, answers):
    codes = {name: answers[name]["error"]["code"] for name in ("early", "second", "late")}
    assert codes == {"early": -32002, "second": -32600, "late": -32600}
    assert (answers["last"]["result"], session[1]) == (None, 0)


def test_a_notification_before_initialize_is_dropped(session):
    assert "untitled:early" not in json.dumps(session[0])


def test_each_unreadable_message_is_answered(session, answers):
    errors = [each["error"] for each in session[0] if each.get("id", "") is None]
    assert [error["code"] for error in errors] == [-32700] * 3 + [-32600] * 2
    assert "over the limit of 128 MB" in errors[-1]["message"]
    assert answers["versionless"]["error"]["code"] == -32600


def test_unknown_values_are_passed_over_for_the_first_known_one(answers):
    assert answers["first"]["result"]["capabilities"]["positionEncoding"] == "utf-8"
    assert answers["hover"]["result"]["contents"]["kind"] == "plaintext"
