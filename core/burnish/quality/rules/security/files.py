"""Files that other users or visitors can reach."""

import ast
import stat

from burnish.index.summary import Trust
from burnish.quality.model.rule import Rule
from burnish.quality.rules.check import Flag, Flags, on_call
from burnish.quality.semantic.calls import Call, methods_called
from burnish.quality.semantic.conditions import tested_paths
from burnish.quality.semantic.effects import OPENERS
from burnish.quality.semantic.names import constant_of, text_of
from burnish.quality.semantic.scope import Scope
from burnish.quality.semantic.secrets import secret_kind
from burnish.quality.semantic.taint.trust import trust_of
from burnish.quality.semantic.templates import literal_text
from burnish.quality.semantic.tree import label_of

TEMPORARY = Rule(
    "insecure-temp-file",
    "security",
    "medium",
    377,
    codes=("S306", "S108", "B306", "B108"),
    what="temporary file with a name that others can take first",
    why="Another user can put a link there before the file is made. Let `tempfile` create it.",
    bad="import tempfile\n\n\ndef scratch():\n    return tempfile.mktemp()\n",
    good="import tempfile\n\n\ndef scratch():\n    return tempfile.mkdtemp()\n",
)


@on_call(TEMPORARY, "tempfile.mktemp os.tempnam os.tmpnam")
def _mktemp(_scope: Scope, call: Call) -> Flags:
    yield Flag(
        call.node,
        f"`{call.name}` gives a name without creating the file.",
        "low" if "dir" in call.keywords else None,
    )


@on_call(TEMPORARY, OPENERS, "pathlib.Path os.path.join")
def _shared_folder(scope: Scope, call: Call) -> Flags:
    if not call.args:
        return
    start = literal_text(scope, call.args[0]) + ("/" if len(call.args) > 1 else "")
    if start.startswith(("/tmp/", "/var/tmp/", "/dev/shm/")):
        yield Flag(call.node, "Anyone can create this path first.", "low")
    elif label_of(call.args[0]) == "gettempdir" and len(call.args) > 1:
        yield Flag(call.node, "Anyone who can guess this name can create it first.", "low")


PERMISSIONS = Rule(
    "loose-permissions",
    "security",
    "medium",
    732,
    codes=("S103", "B103"),
    what="file that every user may change",
    why="Any account on the machine can replace its content. Give access to the owner only.",
    bad="import os\n\n\ndef publish(path):\n    os.chmod(path, 0o777)\n",
    good="import os\n\n\ndef publish(path):\n    os.chmod(path, 0o644)\n",
    in_tests=False,
)


@on_call(PERMISSIONS, ".chmod os.fchmod os.umask os.makedirs .mkdir")
def _permissions(scope: Scope, call: Call) -> Flags:
    given = call.argument(
        1 if call.name.startswith("os.") and call.method != "umask" else 0, "mode"
    )
    mode = constant_of(scope, given)
    flags = {a.attr for a in scope.tree.find(given, ast.Attribute)} if given else set()
    if call.method == "umask":
        if mode == 0 and isinstance(scope.tree.parent(call.node), ast.Expr):
            yield Flag(call.node, "Every file made after this is open to all users.")
    elif (isinstance(mode, int) and mode & stat.S_IWOTH) or flags & {"S_IWOTH", "S_IRWXO"}:
        yield Flag(
            call.node, "This lets every user write.", None if "chmod" in call.method else "low"
        )


@on_call(PERMISSIONS, "os.open")
def _created_open(scope: Scope, call: Call) -> Flags:
    mode = constant_of(scope, call.argument(2, "mode"))
    if isinstance(mode, int) and mode & stat.S_IWOTH:
        yield Flag(call.node, "Only the umask keeps other users from writing.", "info")


@on_call(PERMISSIONS, "open .write_text")
def _secret_file(scope: Scope, call: Call) -> Flags:
    writes = call.method == "write_text" or "w" in text_of(scope, call.argument(1, "mode"))
    protected = "opener" in call.keywords or scope.get(methods_called) & {
        "chmod",
        "umask",
        "fchmod",
        "touch",
    }
    first, _, rest = scope.name.partition("_")
    if writes and not protected and first in {"save", "store", "write"} and secret_kind(rest):
        yield Flag(
            call.node, "Other users can read this secret with the default permissions.", "low"
        )


UPLOAD = Rule(
    "unrestricted-upload",
    "security",
    "low",
    434,
    what="upload saved whatever its type",
    why="A script or a page among the uploads may later be run or served. Allow known endings "
    "only.",
    bad='def store(request, path):\n    request.files["photo"].save(path)\n',
    good="""\
def store(request, path):
    photo = request.files["photo"]
    if photo.filename.endswith(".png"):
        photo.save(path)
""",
)


@on_call(UPLOAD, ".save")
def _upload(scope: Scope, call: Call) -> Flags:
    if not call.args or trust_of(scope, call.receiver) is not Trust.OUTSIDE:
        return
    typed = any(p.endswith(("mimetype", "content_type")) for p in scope.tree.get(tested_paths))
    if not typed and not scope.get(methods_called) & {"endswith", "splitext", "rsplit"}:
        yield Flag(call.node, "A file of any type is saved.")
