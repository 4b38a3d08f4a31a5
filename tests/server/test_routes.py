import json
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import openai
import pytest

from tests.serving import until

pytestmark = pytest.mark.model

ADD = "def add(a, b):\n    return"


@pytest.fixture
def client(server):
    with openai.OpenAI(base_url=f"{server.url}/v1", api_key=server.token, max_retries=0) as made:
        yield made


def test_the_openai_client_lists_completes_and_streams(client):
    assert [model.id for model in client.models.list()] == ["smollm2-135m"]
    fields = {"model": "any", "prompt": ADD, "temperature": 0, "stop": ["b\n"], "suffix": "\n"}
    whole = client.completions.create(**fields)
    assert (whole.choices[0].text, whole.choices[0].finish_reason) == (" a + ", "stop")
    *chunks, last = client.completions.create(
        **fields, stream=True, stream_options={"include_usage": True}
    )
    assert len(chunks) > 1
    assert "".join(chunk.choices[0].text for chunk in chunks) == " a + "
    assert last.usage == whole.usage


def test_choices_seeds_bias_echo_and_log_probabilities(client):
    def texts(**fields):
        made = client.completions.create(model="m", max_tokens=4, **{"prompt": "x =", **fields})
        return [choice.text for choice in made.choices]

    varied = texts(n=3, seed=1, temperature=1.5)
    assert varied == texts(n=3, seed=1, temperature=1.5)
    assert len(set(varied)) == 3
    assert len(texts(prompt=["a", "b"], n=2)) == 4
    assert texts(logit_bias={"2": 100}) == [""]
    made = client.completions.create(
        model="m", prompt=ADD, max_tokens=2, temperature=0, echo=True, logprobs=2
    )
    [choice] = made.choices
    assert choice.text == "".join(choice.logprobs.tokens) == f"{ADD} a +"
    assert choice.finish_reason == "length"
    assert choice.logprobs.token_logprobs[0] is None
    assert choice.logprobs.token_logprobs[-1] == max(choice.logprobs.top_logprobs[-1].values())


def test_the_standard_routes_are_not_guarded(server):
    prompt = "a = eval(x)\nb = eval(y)\nc ="
    made = server.post("/v1/completions", prompt=prompt, temperature=0, max_tokens=2)
    assert made["choices"][0]["text"].startswith(" eval(")


def test_each_token_has_its_own_offset(client):
    fields = {"model": "m", "prompt": ADD, "max_tokens": 4, "temperature": 0, "stop": [" a - "]}
    [choice] = client.completions.create(**fields, echo=True, logprobs=1).choices
    tokens = choice.logprobs.tokens
    assert choice.logprobs.text_offset == [len("".join(tokens[:at])) for at in range(len(tokens))]


def test_too_many_stop_strings_are_refused_with_the_limit(server):
    response = server.http.post("/v1/completions", json={"prompt": "x", "stop": ["a"] * 33})
    assert "at most 32 items" in response.json()["error"]["message"]


@pytest.mark.parametrize("count", [100_000, 1_000_000])
@pytest.mark.parametrize(
    ("route", "body"),
    [
        ("/v1/completions", lambda count: {"prompt": [None] * count}),
        ("/v1/completions", lambda count: {"prompt": [[None]] * (count // 2)}),
        ("/infill", lambda count: {"input_extra": [{}] * count, "response_fields": [0] * count}),
        ("/burnish/suggest", lambda count: {"prefix": "", "pieces": [0] * count}),
    ],
)
def test_a_long_malformed_list_is_refused_at_no_cost_in_memory(server, route, body, count):
    def peak():
        status = Path(f"/proc/{server.process.pid}/status").read_text()
        return 1024 * int(re.search(r"VmHWM:\s*(\d+)", status)[1])

    before = peak()
    response = server.http.post(route, content=json.dumps(body(count), separators=",:"))
    assert (response.status_code, peak() - before < 10**8) == (400, True)


def test_commas_in_a_string_are_not_counted_as_values(server):
    assert server.suggest('x = "\\",[{"\n' * 50_000 + "y = ¦")["model"]


def test_infill_ends_the_prefix_with_the_prompt(tiny_qwen_gguf, start_server):
    server = start_server(tiny_qwen_gguf)
    usual = {"input_suffix": "\nprint(y)\n", "n_predict": 12, "top_k": 1}
    split = server.post("/infill", input_prefix="x = 1\n", prompt="y = ", **usual)
    joined = server.post("/infill", input_prefix="x = 1\ny = ", **usual)
    assert (joined["content"], joined["timings"]["prompt_n"] <= 1) == (split["content"], True)


def test_infill_answers_llama_vim(server):
    request = {
        "input_prefix": "def add(a, b):\n",
        "input_suffix": "\n",
        "input_extra": [{"text": "import os\n", "time": [1, 2], "filename": "b.py"}],
        "prompt": "    return",
        "n_predict": 40,
        "n_indent": 4,
        "top_k": 1,
        "samplers": ["top_k", "top_p", "infill"],
        "cache_prompt": True,
        "t_max_prompt_ms": 500,
        "t_max_predict_ms": 100_000,
    }
    fields = ["content", "timings/prompt_n", "timings/predicted_per_second", "tokens_cached"]
    answer = server.post("/infill", **request, response_fields=fields)
    assert (answer["content"].rstrip(), list(answer)) == (" a + b", fields)
    warming = {"input_prefix": "", "input_suffix": "", "n_predict": 0, "response_fields": [""]}
    assert server.post("/infill", **request | warming) == {}
    lines = server.http.post("/infill", json=request | {"stream": True}).text.split("\n\n")[:-1]
    events = [json.loads(line.removeprefix("data: ")) for line in lines]
    assert "".join(event["content"] for event in events) == answer["content"]
    assert events[-1]["stop"]


@pytest.mark.parametrize(
    ("route", "body", "status", "field"),
    [
        ("/v1/completions", "{", 400, "body"),
        ("/v1/completions", "[]", 400, "body"),
        ("/v1/completions", "[" * 10_000, 400, "body"),
        ("/v1/completions", {}, 400, "prompt"),
        ("/v1/completions", {"prompt": 3}, 400, "prompt"),
        ("/v1/completions", {"prompt": [10**9]}, 400, "prompt"),
        ("/v1/completions", {"prompt": "1 " * 9000, "stream": True}, 400, "prompt"),
        ("/v1/completions", {"prompt": "x", "max_tokens": -1}, 400, "max_tokens"),
        ("/v1/completions", {"prompt": "x", "temperature": "hot"}, 400, "temperature"),
        ("/v1/completions", {"prompt": "x", "stop": [1]}, 400, "stop"),
        ("/v1/completions", {"prompt": "x", "logit_bias": {"-5": 1}}, 400, "logit_bias"),
        ("/v1/completions", {"prompt": "x" * 9 * 2**20}, 413, "body"),
        ("/infill", {"input_prefix": "x"}, 400, "input_suffix"),
        (
            "/infill",
            {"input_prefix": "", "input_suffix": "", "input_extra": [{}]},
            400,
            "input_extra.0.text",
        ),
        ("/burnish/suggest", {"prefix": None}, 400, "prefix"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_body_is_refused_by_field(server, route, body, status, field):
    response = server.http.post(route, content=body if isinstance(body, str) else json.dumps(body))
    assert (response.status_code, response.json()["error"]["param"]) == (status, field)
    assert response.json()["error"]["message"].startswith(f"{field}: ")


@pytest.mark.parametrize(
    ("route", "headers", "status"),
    [
        ("/health", {"Authorization": ""}, 200),
        ("/v1/models", {"Authorization": ""}, 401),
        ("/burnish/status", {"Authorization": "Bearer wrong"}, 401),
        ("/v1/models", {"Host": "localhost:1"}, 200),
        ("/v1/models", {"Host": "rebound.example"}, 403),
        ("/health", {"Host": "127.0.0.1.example"}, 403),
        ("/v1/models", {"Origin": "https://page.example"}, 403),
        ("/v1/models", {"Origin": "null"}, 403),
        ("/nothing", {}, 404),
    ],
)
def test_token_host_and_origin_are_checked(server, route, headers, status):
    assert server.http.get(route, headers=headers).status_code == status


def test_overlapping_requests_all_end_and_a_full_queue_says_so(server):
    def ask(_):
        return server.http.post("/v1/completions", json={"prompt": ADD, "max_tokens": 1})

    endless = {"prompt": "x", "max_tokens": 4000, "logit_bias": {"300": 100}, "stream": True}
    with ThreadPoolExecutor(40) as pool:
        with server.http.stream("POST", "/v1/completions", json=endless):
            answers = [pool.submit(ask, n) for n in range(40)]
            until(lambda: sum(answer.done() for answer in answers) == 8)
        # Closing the stream has cancelled its 4,000 tokens, or nothing more would be answered.
        statuses = sorted(answer.result(timeout=60).status_code for answer in answers)
    assert statuses == [200] * 32 + [429] * 8


def test_a_client_that_leaves_frees_the_model(server):
    endless = {"prompt": "x", "max_tokens": 4000, "n": 16, "logit_bias": {"300": 100}}
    with pytest.raises(httpx.ReadTimeout):
        server.http.post("/v1/completions", json=endless, timeout=0.5)
    assert server.http.post("/v1/completions", json={"prompt": ADD}, timeout=60).status_code == 200
    assert "Traceback" not in server.log
