"""Protections that a call or a setting turns off."""

import ast
import re

from burnish.quality.model.rule import Rule
from burnish.quality.rules.check import Flag, Flags, on_call, on_node
from burnish.quality.semantic.calls import Call, methods_called
from burnish.quality.semantic.effects import ASYNC_HTTP, HTTP
from burnish.quality.semantic.names import constant_of, name_of, text_of
from burnish.quality.semantic.scope import Scope
from burnish.quality.semantic.secrets import secret_label
from burnish.quality.semantic.templates import literal_text
from burnish.quality.semantic.tree import label_of
from burnish.quality.semantic.words import mentions, table

TLS = Rule(
    "unverified-tls",
    "security",
    "high",
    295,
    codes=("S501", "S323", "S507", "S502", "B501", "B323", "B507", "B502"),
    what="connection that trusts any peer",
    why="Anyone on the way can pose as the server. Keep verification on; name a CA file if needed.",
    bad="""\
import requests


def fetch(url):
    return requests.get(url, timeout=5, verify=False)
""",
    good="import requests\n\n\ndef fetch(url):\n    return requests.get(url, timeout=5)\n",
)
_UNVERIFIED = "The peer's identity is not checked."
_OLD_PROTOCOLS = ("SSLv2", "SSLv3", "TLSv1", "TLSv1_1")


@on_call(TLS, "*")
def _unverified_call(scope: Scope, call: Call) -> Flags:
    switch = call.argument(None, "verify", "verify_ssl", "verify_certs") if call.keywords else None
    if switch and constant_of(scope, switch) is False and not call.name.endswith("jwt.decode"):
        is_http = call.name.startswith(("requests", "httpx", "aiohttp", "boto3"))
        if is_http or call.method in {"get", "post", "put", "request"}:
            yield Flag(call.node, _UNVERIFIED)
    elif call.name in {"ssl._create_unverified_context", "paramiko.AutoAddPolicy"}:
        yield Flag(call.node, _UNVERIFIED)
    elif call.name.startswith("ssl.") and any(
        label_of(a).endswith(_OLD_PROTOCOLS) for a in call.arguments
    ):
        yield Flag(call.node, "This version of the protocol is broken.", "medium")


@on_node(TLS, ast.Assign)
def _unverified_setting(scope: Scope, node: ast.Assign) -> Flags:
    target = node.targets[0]
    if not isinstance(target, ast.Attribute) or scope.tree.field(node) != "body":
        return
    off = target.attr == "verify" and constant_of(scope, node.value) is False
    if off or (target.attr == "verify_mode" and name_of(scope, node.value) == "ssl.CERT_NONE"):
        on_request = isinstance(scope.tree.parent(node), ast.If)
        yield Flag(node, _UNVERIFIED, "low" if on_request else None)


CLEARTEXT = Rule(
    "cleartext-protocol",
    "security",
    "medium",
    319,
    codes=("S312", "S321", "B312", "B321"),
    what="credentials sent unencrypted",
    why="Anyone on the way can read them. Use the protocol's TLS form.",
    bad="import ftplib\n\n\ndef connect(host):\n    return ftplib.FTP(host, timeout=5)\n",
    good="import ftplib\n\n\ndef connect(host):\n    return ftplib.FTP_TLS(host, timeout=5)\n",
)
_PLAIN_URL = re.compile(r"http://(?!localhost|127\.|\[::1|\x00)")


@on_call(CLEARTEXT, "ftplib.FTP telnetlib.Telnet smtplib.SMTP().login")
def _plain_protocol(scope: Scope, call: Call) -> Flags:
    if "starttls" not in scope.get(methods_called):
        yield Flag(call.node, "This connection is not encrypted.")


@on_call(CLEARTEXT, HTTP, ASYNC_HTTP)
def _plain_http(scope: Scope, call: Call) -> Flags:
    if call.args and _PLAIN_URL.match(literal_text(scope, call.args[0])):
        secret = "auth" in call.keywords or any(secret_label(scope, a) for a in call.arguments)
        yield Flag(call.node, "This request is not encrypted.", "medium" if secret else "info")


TOKEN = Rule(
    "unverified-token",
    "security",
    "high",
    347,
    what="token read without checking its signature",
    why="Anyone can write a token that says anything. Verify it, with a fixed list of algorithms.",
    bad="""\
import jwt


def claims(token):
    return jwt.decode(token, options={"verify_signature": False})
""",
    good="""\
import jwt


def claims(token, key):
    return jwt.decode(token, key, algorithms=["HS256"])
""",
)


@on_call(TOKEN, "jwt.decode jose.jwt.decode")
def _token(scope: Scope, call: Call) -> Flags:
    settings = dict(call.keywords)
    options = scope.follow(settings["options"]) if "options" in settings else None
    if isinstance(options, ast.Dict):
        settings.update(zip(map(label_of, options.keys), options.values, strict=True))
    off = any(
        constant_of(scope, settings.get(key)) is False
        for key in ("verify", "verify_signature", "verify_exp")
    )
    if off or any(label_of(c).lower() == "none" for c in scope.tree.find(call.node, ast.Constant)):
        yield Flag(call.node, "A forged or expired token is accepted.")


DEBUG = Rule(
    "debug-enabled",
    "security",
    "medium",
    489,
    codes=("S201", "B201", "S612", "B612"),
    in_tests=False,
    what="server started in debug mode",
    why="The debugger runs code for anyone who reaches it. Take the setting from the environment.",
    bad="def serve(app):\n    app.run(debug=True)\n",
    good="def serve(app):\n    app.run()\n",
)


@on_call(DEBUG, ".run .run_server logging.config.listen")
def _debug(scope: Scope, call: Call) -> Flags:
    if call.method == "listen":
        if not call.argument(1, "verify"):
            yield Flag(call.node, "Any local user can send a configuration, which is evaluated.")
    elif constant_of(scope, call.keywords.get("debug")) is True and call.name != "asyncio.run":
        is_local = text_of(scope, call.keywords.get("host")) in {"127.0.0.1", "localhost"}
        yield Flag(call.node, "The debugger lets visitors run code.", "low" if is_local else None)


INTERFACES = Rule(
    "all-interfaces",
    "security",
    "low",
    1327,
    codes=("S104", "B104"),
    what="server open on every network",
    why="It is then reachable from outside the machine. Bind to loopback unless that is meant.",
    bad='def serve(app):\n    app.run(host="0.0.0.0")\n',
    good='def serve(app):\n    app.run(host="127.0.0.1")\n',
)


@on_call(INTERFACES, ".run .bind .HTTPServer .ThreadingHTTPServer .TCPServer .start_server .serve")
def _interfaces(scope: Scope, call: Call) -> Flags:
    for argument in call.arguments:
        host = argument.elts[0] if isinstance(argument, ast.Tuple) and argument.elts else argument
        if text_of(scope, host) == "0.0.0.0":
            yield Flag(argument, "This listens on every interface.")


COOKIE = Rule(
    "insecure-cookie",
    "security",
    "low",
    614,
    what="session cookie without its protections",
    why="Scripts can read it, and it travels unencrypted. Set `secure` and `httponly`.",
    bad='def remember(response, value):\n    response.set_cookie("session", value)\n',
    good="""\
def remember(response, value):
    response.set_cookie("session", value, secure=True, httponly=True)
""",
)
_SESSIONS = table("session sid sessionid token auth jwt remember user")


@on_call(COOKIE, ".set_cookie")
def _cookie(scope: Scope, call: Call) -> Flags:
    if constant_of(scope, call.keywords.get("secure")) is False:
        yield Flag(call.node, "This cookie is sent without encryption too.", "medium")
    if call.open_ended or not mentions(text_of(scope, call.argument(0, "key")), _SESSIONS):
        return
    for flag in ("secure", "httponly"):
        if flag not in call.keywords or constant_of(scope, call.keywords[flag]) is False:
            yield Flag(call.node, f"This cookie is not `{flag}`.")


CORS = Rule(
    "permissive-cors",
    "security",
    "low",
    942,
    what="responses that any site may read",
    why="Any page that the user visits can call the service. List the allowed origins.",
    bad='def share(response):\n    response.headers["Access-Control-Allow-Origin"] = "*"\n',
    good="""\
def share(response):
    response.headers["Access-Control-Allow-Origin"] = "https://example.com"
""",
)


@on_node(CORS, ast.Assign, ast.keyword)
def _cors(scope: Scope, node: ast.Assign | ast.keyword) -> Flags:
    label = node.arg if isinstance(node, ast.keyword) else label_of(node.targets[0])
    is_setting = label in {"Access-Control-Allow-Origin", "allow_origins", "origins"}
    if is_setting and any(c.value == "*" for c in scope.tree.find(node.value, ast.Constant)):
        yield Flag(node, "Every origin is allowed.")


WEAK_SNMP = Rule(
    "weak-snmp",
    "security",
    "medium",
    319,
    what="SNMP without authentication or privacy",
    why="Versions 1 and 2c, and version 3 without keys, send credentials and data in the clear.",
    bad="""\
from pysnmp.hlapi import CommunityData


def credentials(community):
    return CommunityData(community, mpModel=0)
""",
    good="""\
from pysnmp.hlapi import UsmUserData


def credentials(user, signing, privacy):
    return UsmUserData(user, signing, privacy)
""",
    codes=("S508", "S509"),
)
