"""Data that chooses a file or an address."""

import ast

from burnish.index.summary import Danger, Trust
from burnish.quality.model.rule import Rule
from burnish.quality.rules.check import Flag, Flags, any_receiver, on_call
from burnish.quality.semantic import frameworks
from burnish.quality.semantic.calls import Call, call_at, calls_of, methods_called
from burnish.quality.semantic.effects import ASYNC_HTTP, HTTP, OPENERS, PATH_IO
from burnish.quality.semantic.names import text_of
from burnish.quality.semantic.scope import Scope
from burnish.quality.semantic.taint.guards import checks_a_path
from burnish.quality.semantic.taint.trust import evidence_of, trust_of
from burnish.quality.semantic.templates import PLACEHOLDER, template_of
from burnish.quality.semantic.tree import is_none, label_of
from burnish.quality.semantic.words import members, mentions, table

TRAVERSAL = Rule(
    "path-traversal",
    "security",
    "high",
    22,
    what="path that data can lead out of its folder",
    why="`..` or a leading `/` in a name reaches any file. Resolve the path and check that it is "
    "still inside the folder, or keep only the last part of the name.",
    bad='def read(folder, request):\n    return (folder / request.args["name"]).read_bytes()\n',
    good="""\
def read(folder, request):
    path = (folder / request.args["name"]).resolve()
    if not path.is_relative_to(folder):
        raise PermissionError(path)
    return path.read_bytes()
""",
)
_PATH_METHODS = PATH_IO | table("open unlink")
_PROBING_METHODS = table("exists is_file is_dir")
_NEAR = 3
_CHANGING = table("remove listdir makedirs rmtree save")
_PROBES = members("os.path", "exists isfile isdir getsize")
_BASES = table("base root upload uploads storage static media")


def joined_from(scope: Scope, path: ast.expr) -> list[ast.expr]:
    """The folder and the names that a path was joined from."""
    path = scope.follow(path)
    call = call_at(scope, path)
    if call and call.method in {"resolve", "abspath", "normpath", "realpath", "str"}:
        path = scope.follow(call.argument(0) or call.receiver or path)
        call = call_at(scope, path)
    if call and call.name in {"os.path.join", "pathlib.Path"}:
        return call.args
    if call and call.receiver and call.method == "joinpath":
        return [call.receiver, *call.args]
    if isinstance(path, ast.BinOp) and isinstance(path.op, ast.Div):
        return [path.left, path.right]
    return _formatted_parts(scope, path)


def _formatted_parts(scope: Scope, path: ast.expr) -> list[ast.expr]:
    """The same for a path that is formatted as text."""
    template = template_of(scope, path)
    is_path = "/" in template.text and template.placeholders
    if is_path and not template.text.startswith(PLACEHOLDER):
        return [ast.Constant("/"), *template.placeholders]
    return list(template.placeholders) if is_path else []


@on_call(
    TRAVERSAL,
    OPENERS,
    any_receiver(_PATH_METHODS | frameworks.FILE_RESPONSES),
    "os.remove os.unlink os.listdir os.makedirs shutil.rmtree .save",
)
def _traversal(scope: Scope, call: Call) -> Flags:
    path = _path_of(call, _PATH_METHODS)
    trust, flow = evidence_of(scope, path, Danger.PATH)
    if path is None or trust < Trust.CALLER:
        return
    parts = joined_from(scope, path)
    may_be_no_path = call.receiver and call.method in {"save", "open"} and call.name not in OPENERS
    if trust is Trust.OUTSIDE and (parts or not may_be_no_path):
        yield Flag(call.node, "The request chooses this path, and nothing confines it.", flow=flow)
    elif any(trust_of(scope, it, Danger.PATH) is Trust.CALLER for it in parts[1:]):
        yield _unconfined(scope, call, parts[0])


def _unconfined(scope: Scope, call: Call, folder: ast.expr) -> Flag:
    if trust_of(scope, folder) <= Trust.OWN or mentions(label_of(folder), _BASES):
        return Flag(call.node, "A name with `..` leads this path out of its folder.", "low")
    return Flag(call.node, "Nothing keeps this path inside its folder.", "info")


def path_taken(call: Call) -> ast.expr | None:
    """The path that a call opens or probes."""
    return _path_of(call, _PATH_METHODS | _PROBING_METHODS)


def _path_of(call: Call, methods: frozenset[str]) -> ast.expr | None:
    is_method = call.method in methods and call.name not in OPENERS
    is_own = is_method and not call.name.startswith("os.")
    return call.receiver if is_own else call.argument(0, "file", "path")


@on_call(TRAVERSAL, any_receiver(_PROBING_METHODS), _PROBES)
def _probed(scope: Scope, call: Call) -> Flags:
    """Far from the request, a test for a file is mostly the check itself."""
    path = _path_of(call, _PROBING_METHODS)
    if path is None or not joined_from(scope, path):
        return
    trust, flow = evidence_of(scope, path if _is_the_only_use(scope, call) else None, Danger.PATH)
    if trust is Trust.OUTSIDE and len(flow) <= _NEAR:
        yield Flag(call.node, "The request can probe for any file.", "medium", flow=flow)


def _is_the_only_use(scope: Scope, probe: Call) -> bool:
    """Where a function also opens a file, that is reported. Of several probes, the first is."""
    if scope.get(methods_called) & (_PATH_METHODS | frameworks.FILE_RESPONSES | _CHANGING):
        return False
    calls = scope.get(calls_of).values()
    return next((it for it in calls if it.method == probe.method), probe).node is probe.node


EXTRACTION = Rule(
    "unsafe-extraction",
    "security",
    "high",
    22,
    codes=("S202", "B202"),
    what="archive unpacked without a check of its names",
    why='A member named `../x` is written outside the target. Pass `filter="data"`.',
    bad="""\
import tarfile


def unpack(path, target):
    with tarfile.open(path) as archive:
        archive.extractall(target)
""",
    good="""\
import tarfile


def unpack(path, target):
    with tarfile.open(path) as archive:
        archive.extractall(target, filter="data")
""",
)


_LISTINGS = table("getmembers getnames namelist infolist")
_UNFILTERED = _LISTINGS | table("fully_trusted fully_trusted_filter")


@on_call(EXTRACTION, ".extractall tarfile.open().extract shutil.unpack_archive")
def _extraction(scope: Scope, call: Call) -> Flags:
    chosen = call.argument(None, "filter", "members")
    unfiltered = is_none(chosen) or label_of(chosen and scope.follow(chosen)) in _UNFILTERED
    if (chosen and not unfiltered) or scope.get(checks_a_path):
        return
    if call.name.startswith("tarfile."):
        message = "A member's name can lead outside the target folder."
        yield Flag(call.node, message)
    elif ".str." not in call.name and label_of(call.receiver) != "str":
        yield Flag(call.node, "The archive's names and sizes are not checked.", "low")


@on_call(EXTRACTION, "open")
def _written_by_name(scope: Scope, call: Call) -> Flags:
    path = call.argument(0, "file")
    if not path or "w" not in text_of(scope, call.argument(1, "mode")):
        return
    for part in joined_from(scope, path)[1:]:
        name = part.value if isinstance(part, ast.Attribute) else part
        found = scope.bindings.reaching(name) if isinstance(name, ast.Name) else []
        is_member = any(it.kind == "item" and label_of(it.value) in _LISTINGS for it in found)
        if is_member and not scope.get(checks_a_path):
            yield Flag(call.node, "A member's name can lead outside the target folder.")


FORGERY = Rule(
    "request-forgery",
    "security",
    "high",
    918,
    what="request to an address that outside data chose",
    why="The server can be made to fetch from its own network. Check the host against an "
    "allow-list.",
    bad="""\
import requests


def preview(request):
    return requests.get(request.args["url"], timeout=5).text
""",
    good="""\
import requests


def preview(request, allowed):
    url = request.args["url"]
    if url not in allowed:
        raise PermissionError(url)
    return requests.get(url, timeout=5)
""",
)


@on_call(FORGERY, HTTP, ASYNC_HTTP)
def _forgery(scope: Scope, call: Call) -> Flags:
    url = call.argument(1 if call.method in {"request", "stream"} else 0, "url")
    trust, flow = evidence_of(scope, url, Danger.HOST)
    if trust is Trust.OUTSIDE:
        # A client with a transport of the project's own may refuse private addresses there.
        is_guarded = any("transport" in it.keywords for it in scope.get(calls_of).values())
        message = "The request chooses which host this server calls."
        yield Flag(call.node, message, "low" if is_guarded else None, flow=flow)
    elif trust is Trust.CALLER and (
        mentions(scope.name, _SUPPLIED) or mentions(label_of(url), _SUPPLIED | {"user"})
    ):
        yield Flag(call.node, "Nothing limits which host this address names.", "low")


_SUPPLIED = table("webhook callback preview avatar proxy untrusted unfurl remote")
REDIRECT = Rule(
    "open-redirect",
    "security",
    "medium",
    601,
    what="redirect to an address that outside data chose",
    why="A link to your site can then end at any other. Allow only known targets.",
    bad="""\
from flask import redirect, request


def leave():
    return redirect(request.args["next"])
""",
    good="""\
from flask import redirect, request


def leave():
    target = request.args["next"]
    return redirect(target if target in {"/", "/cart"} else "/")
""",
)


@on_call(REDIRECT, any_receiver(frameworks.REDIRECTS))
def _redirect(scope: Scope, call: Call) -> Flags:
    target = call.argument(0, "url", "location", "to")
    trust, flow = evidence_of(scope, target, Danger.HOST)
    if trust is Trust.OUTSIDE:
        yield Flag(call.node, "The request chooses where this redirect leads.", flow=flow)
    elif trust is Trust.CALLER and mentions(label_of(target), table("next return")):
        yield Flag(call.node, "Nothing limits where this redirect leads.", "low")


ORIGIN = Rule(
    "weak-origin-check",
    "security",
    "low",
    346,
    what="host checked by a part of its name",
    why="`example.com` is also part of `badexample.com`. Compare the whole host name.",
    bad='def trusted(host):\n    return host.endswith("example.com")\n',
    good='def trusted(host):\n    return host == "example.com"\n',
)


@on_call(ORIGIN, ".endswith .startswith")
def _origin(scope: Scope, call: Call) -> Flags:
    part = text_of(scope, call.argument(0))
    if part.endswith((".com", ".org", ".net", ".io")) and not part.startswith((".", "@")):
        is_prefix = call.method == "startswith"
        if is_prefix == ("://" in part):
            yield Flag(call.node, f"Other hosts also match `{part[:60]}`.")
