"""The secrets here are made up, and built from parts so that no scanner takes them for real."""

import pytest

from burnish.feedback.redaction import redact
from burnish.feedback.store import FeedbackStore
from burnish.prompt.context import Piece, Window
from burnish.secrets.masking import MASK
from tests.store.samples import add, everything_on_disk, record, source, stored

RANDOM = "q7Zp2LmX9vRt4KbN8wYc3HdJ6sFg1AeU5oTi"
PEM = "-----BEGIN RSA " + "PRIVATE KEY-----"
SECRETS = [
    ('password = "{}"', "hunter two"),
    ("DB_PASSWORD: Final[str] = '{}'", "swordfish"),
    ('connect(host, passwd="{}")', "swordfish"),
    ('{{"client_secret": "{}"}}', "swordfish"),
    ('config["apiKey"] = b"{}"', "swordfish"),
    ('SECRET_KEY = (\n    "{}"\n)', "django-insecure-%x^y"),
    ('SECRET = """{}"""', "swordfish"),
    ('if password == "{}":', "swordfish"),
    ('os.getenv("DB_PASSWORD", "{}")', "swordfish"),
    ('password = os.environ.get("PW") or "{}"', "swordfish"),
    ('password = SecretStr("{}")', "swordfish"),
    ('get(url, auth=("admin", "{}"))', "swordfish"),
    ('smtp.login("me@example.com", "{}")', "swordfish"),
    ('token = "{}"', "a81f09c2e77b41d0"),
    ('API_TOKEN = "{}"', "correcthorsebatterystaple"),
    ('url = "postgres://admin:{}@db/app"', "s3cr@t!"),
    ('url = "https://example.com/?api_key={}&page=2"', "swordfish"),
    ('dsn = "Server=db;Password={};"', "swordfish"),
    ('header = "Bearer {}"', "abc123def456"),
    ("%env API_TOKEN={}", "abc123def456"),
    ("# the password is {}", "abc123def"),
    ('os.environ.setdefault("DB_PASSWORD", "{}")', "swordfish"),
    ('os.environ["DB_PASSWORD"] = "{}"', "swordfish"),
    ('env.str("TOKEN", default="{}")', "a81f09c2e77b41d0"),
    ('password: str = Field(default="{}", title="Yours")', "swordfish"),
    ('API_KEY_OPENAI = "{}"', "swordfish"),
    ('url = f"postgres://{{user}}:{}@{{host}}/db"', "swordfish"),
    ('dsn = "host=db password={} port=5"', "swordfish"),
    ('INI = """\n[db]\npassword = {}\nport = 5\n"""', "swordfish"),
    ('YAML = """\ndb:\n  password: {}\n"""', "swordfish"),
    ('body = \'{{"user": "bob", "password": "{}"}}\'', "swordfish"),
    ('smtp.login(\n    "me@example.com",  # us\n    "{}",\n)', "swordfish"),
    ('user, password = "admin", "{}"', "swordfish"),
    ('if "{}" != form["password"].strip():', "swordfish"),
    ('def connect(host="db", password="{}"): ...', "swordfish"),
    ('def dial(host, password): ...\ndial("db", "{}")', "swordfish"),
    ('def db_password():\n    return "{}"', "swordfish"),
    ('word = "{}"\nconnect(password=word)', "swordfish"),
    ('add_argument("--password", help="yours", default="{}")', "swordfish"),
    ('run(["tool", "--password", "{}"])', "swordfish"),
    ('system("mysql -u root -p{} shop")', "swordfish"),
    ("execute(\"CREATE USER bob WITH PASSWORD '{}'\")", "swordfish"),
    ('{{"name": "DB_PASSWORD", "value": "{}"}}', "swordfish"),
    ('password = "{}" if mode == "dev" else ask()', "swordfish"),
    ('print(total\npassword = "{}"', "swordfish"),
    ('CACHE_REDIS_PASSWORD = "{}"', "swordfish"),
    ('primary_api_key = "{}"', "swordfish"),
    ('YAML = """\n- name: DB_PASSWORD\n  value: {}\n"""', "swordfish"),
    ('YAML = """\npassword:\n  {}\n"""', "swordfish"),
    ('INI = """\npassword = {}\n"""', "correct horse battery"),
    ('(user, password) = ("bob", "{}")', "swordfish"),
    ('def get_password(): return "{}"', "swordfish"),
    ('ask = lambda password="{}": 1', "swordfish"),
    ('match password:\n    case "{}":', "swordfish"),
    ("print(f\"{{login(password='{}')}}\")", "swordfish"),
    ('run(["mysql", "{}"])', "-pZq8vLm2xTr"),
    ('execute("UPDATE users SET password=%s", ("{}",))', "Zq8vLm2xTr"),
    ('url = "jdbc:oracle:thin:scott/{}@host:1521:x"', "swordfish"),
    ('password = "{}"', "<Zq8vLm2xTr>"),
    ('# user.set_password("{}")', "swordfish"),
    ('Client("{}")', "AKIA" + "IOSFODNN7EXAMPL2"),
    ('Client("{}")', "ghp" + "_" + "a" * 36),
    ('Client("{}")', "sk" + "-proj-" + "a" * 30),
    ('Client("{}")', "xoxb" + "-1234567890-abcdefghij"),
    ('Client("{}")', "eyJ" + "hbGciOiJub25lIn0.eyJzdWIiOiJhIn0.c2ln"),
    ('Client("{}")', RANDOM),
    ('KEY = """' + PEM + '\n{}\n-----END RSA PRIVATE KEY-----"""', "MIIEowIBAAKCAQEA"),
    ('KEY = "' + PEM + '\\n{}\\n"', "MIIEowIBAAKCAQEA"),
]
ORDINARY = [
    'password = getpass("Password: ")',
    'password = os.environ["DB_PASSWORD"]',
    'password = ""',
    'password = f"{prefix}"',
    'tokenizer = "gpt2-medium-v2"',
    'token = "NAME"',
    'key = "user_id"',
    'cache_key = "user_1234567"',
    'fields = ["password", "email"]',
    'bypass = "yes"',
    'password = config.get("database", "password")',
    'password = read(name).decode("latin-1")',
    'PASSWORD_FILE = "/run/secrets/db"',
    'if field == "password" or token.kind == "NAME":',
    'def f(password):\n    """password: the one that was typed."""',
    'query = "UPDATE users SET password = %s WHERE id = :id"',
    'if not password:\n    """Nothing to check."""',
    'if password:\n    return "set"',
    'url = f"postgres://{user}:{password}@db"',
    'path = "docs/reference/configuration/environment_variables_2024"',
    "test_that_utf8_and_sha256_and_base64_all_agree()",
]


@pytest.mark.slow
@pytest.mark.parametrize(("template", "secret"), SECRETS)
def test_a_secret_is_masked_wherever_the_cursor_is(template, secret):
    text = f"import os\n{template.format(secret)}\nprint(1)\n"
    masked = text.replace(secret, MASK * len(secret))
    for at in range(len(text)):
        clean = redact(record(prefix=text[:at], suffix=text[at:], suggestion="", kept=""))
        assert (clean.prefix, clean.suffix) == (masked[:at], masked[at:])


@pytest.mark.parametrize(("template", "secret"), SECRETS)
def test_a_secret_is_masked_as_it_is_written(template, secret):
    prefix, suffix = template.format("¦").split("¦")
    for typed in (0, 3):
        rest = secret[typed:]
        clean = redact(
            record(prefix=prefix + secret[:typed], suffix=suffix, suggestion=rest, kept=rest)
        )
        assert clean.prefix == prefix + MASK * typed
        assert clean.kept == clean.suggestion == MASK * len(rest)


@pytest.mark.parametrize("line", ORDINARY)
def test_ordinary_code_is_left_alone(line):
    plain = record(prefix=f"{line}\n", suggestion=line, kept=line)
    assert redact(plain) == plain


@pytest.mark.slow
def test_a_name_and_its_value_may_lie_in_different_chunks():
    lines = source(150).splitlines(keepends=True)
    for at in range(len(lines)):
        text = "".join([*lines[:at], 'password = (\n    "swordfish"\n)\n', *lines[at:]])
        assert "swordfish" not in redact(record(prefix=text)).prefix


def test_no_copy_reaches_the_disk_and_the_window_stays_true(home):
    prefix = 'password = "abc123def"\nlog("abc123def")\nx = '
    start = prefix.index("x = ")
    pieces = (Piece("b.py", f'Client("{RANDOM}")'),)
    add(record(prefix=prefix, kept='"abc123def"', window=Window(start, start, 1), pieces=pieces))
    assert b"abc123def" not in everything_on_disk(home)
    assert RANDOM.encode() not in everything_on_disk(home)
    (clean,) = stored()
    assert clean.prefix[clean.window.start :] == "x = "


def test_a_revision_erases_what_proves_to_be_the_start_of_a_secret(home):
    begun = {"prefix": 'token = "a81f09', "suffix": '"\n', "suggestion": "x"}
    with FeedbackStore() as store:
        store.save([record(**begun, kept="")])
        store.save([record(**begun, kept="c2e77b41d0")])
    assert b"a81f09" not in everything_on_disk(home)
