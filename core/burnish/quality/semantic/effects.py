"""Calls that leave the process: to a database, the network, the disk or another program."""

import ast

from burnish.quality.semantic import frameworks
from burnish.quality.semantic.calls import Call, summary_of
from burnish.quality.semantic.scope import Scope
from burnish.quality.semantic.templates import literal_text
from burnish.quality.semantic.tree import label_of, path_of
from burnish.quality.semantic.words import members, mentions, table

_VERBS = "get post put patch delete head options request"
REQUESTS = members("requests requests.Session()", _VERBS)
HTTP = (
    REQUESTS
    | members("httpx httpx.Client()", _VERBS + " stream")
    | members("urllib.request", "urlopen urlretrieve")
    | table("urllib3.PoolManager().request urllib3.request")
)
ASYNC_HTTP = members("httpx.AsyncClient() aiohttp.ClientSession()", _VERBS)
DATABASES = members(
    "sqlite3 psycopg2 psycopg pymysql MySQLdb mysql.connector pyodbc oracledb duckdb", "connect"
)
CONNECTIONS = (
    DATABASES
    | members("smtplib", "SMTP SMTP_SSL")
    | members("http.client", "HTTPConnection HTTPSConnection")
    | table("socket.create_connection ftplib.FTP ftplib.FTP_TLS imaplib.IMAP4 imaplib.IMAP4_SSL")
)
CLIENTS = table(
    "requests.Session httpx.Client httpx.AsyncClient aiohttp.ClientSession boto3.client "
    "boto3.resource redis.Redis redis.StrictRedis pymongo.MongoClient sqlalchemy.create_engine"
)
SUBPROCESS = members("subprocess", "run call check_call check_output Popen")
SHELLS = table(
    "os.system os.popen subprocess.getoutput subprocess.getstatusoutput "
    "asyncio.create_subprocess_shell"
)
OPENERS = table("open codecs.open gzip.open bz2.open lzma.open")
PATH_IO = table("read_text read_bytes write_text write_bytes")
SQL_RUNNERS = table("execute executemany executescript fetchrow fetchval fetch read_sql raw")
LOG_LEVELS = table("debug info warning warn error exception critical log")

_STORES = table("db database session conn connection cursor cur collection repo repository dao")
_STORE_READS = table("query find_one get_by_id find_by_id scalar scalars")
_LOGGERS = table("log logger logging audit")


def effect_of(scope: Scope, call: Call) -> str:
    """One of query, write (to a database), http, connect, process, file and sleep, or ""."""
    return scope.ask(_effect, call, "")


def _effect(scope: Scope, call: Call) -> str:
    if summary := summary_of(scope, call):
        return summary.effect
    for effect, names in (
        ("http", HTTP),
        ("connect", CONNECTIONS),
        ("process", SUBPROCESS),
        ("process", SHELLS),
        ("file", OPENERS),
    ):
        if call.name in names:
            return effect
    if call.name == "time.sleep":
        return "sleep"
    if call.receiver is None:
        return ""
    return "file" if call.method in PATH_IO else _database_effect(scope, call)


def _database_effect(scope: Scope, call: Call) -> str:
    label = label_of(call.receiver)
    if call.method in SQL_RUNNERS and call.args:
        verb = sql_verb(scope, call)
        if verb in {"insert", "update", "delete", "replace"}:
            return "write"
        return "query" if verb in {"select", "with"} else ""
    if call.method in frameworks.QUERY_READS and (
        label in frameworks.MANAGERS
        or (label.endswith("_set") and call.method not in {"get", "count"})
    ):
        return "write" if call.method == "create" else "query"
    if call.method == "get" and path_of(call.receiver).endswith("session") and len(call.args) > 1:
        return "query" if label_of(call.args[0])[:1].isupper() else ""
    return "query" if call.method in _STORE_READS and mentions(label, _STORES) else ""


def sql_verb(scope: Scope, call: Call) -> str:
    """The first word of the statement that a call runs, in lower case."""
    statement = call.args[0]
    if isinstance(statement, ast.Call) and label_of(statement) == "text" and statement.args:
        statement = statement.args[0]
    return next(iter(literal_text(scope, statement).lower().split(None, 1)), "")


def is_logging(call: Call) -> bool:
    if call.method not in LOG_LEVELS:
        return False
    return call.name.startswith("logging.") or mentions(label_of(call.receiver), _LOGGERS)
