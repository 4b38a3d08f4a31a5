"""Parsers that act on the data that they read: deserialisers and XML."""

from burnish.index.summary import Danger, Trust
from burnish.index.tracing import Evidence, worst
from burnish.quality.model.finding import Severity
from burnish.quality.model.rule import Rule
from burnish.quality.rules.check import Flag, Flags, on_call
from burnish.quality.rules.security.severity import presumed, severity_of
from burnish.quality.semantic.calls import Call, call_at, calls_of
from burnish.quality.semantic.names import constant_of, name_of
from burnish.quality.semantic.scope import Scope
from burnish.quality.semantic.taint.trust import evidence_of
from burnish.quality.semantic.tree import label_of
from burnish.quality.semantic.words import members, table

DESERIALISE = Rule(
    "unsafe-deserialization",
    "security",
    "high",
    502,
    codes=("S301", "S302", "S506", "B301", "B302", "B506", "B614"),
    what="loader that can run code",
    why="Pickle and YAML's full loaders build any object that the data names, which runs its "
    "code, and marshal checks nothing. Use JSON or `yaml.safe_load`.",
    bad="import pickle\n\n\ndef restore(blob):\n    return pickle.loads(blob)\n",
    good="import json\n\n\ndef restore(blob):\n    return json.loads(blob)\n",
)
_LOADERS = members("pickle dill cloudpickle marshal", "load loads Unpickler _load _loads") | table(
    "shelve.open jsonpickle.decode pandas.read_pickle joblib.load yaml.unsafe_load "
    "yaml.full_load yaml.unsafe_load_all"
)


def _loads_objects(scope: Scope, call: Call) -> bool:
    if call.name in {"yaml.load", "yaml.load_all"}:
        loader = call.argument(1, "Loader")
        return not any(
            safe in name_of(scope, loader) + label_of(loader) for safe in ("Safe", "Base")
        )
    if call.name == "numpy.load":
        return constant_of(scope, call.keywords.get("allow_pickle")) is True
    return (
        call.name != "torch.load" or constant_of(scope, call.keywords.get("weights_only")) is False
    )


@on_call(DESERIALISE, _LOADERS, "yaml.load yaml.load_all numpy.load torch.load")
def _deserialised(scope: Scope, call: Call) -> Flags:
    source = call.argument(0, "data", "file", "stream", "f", "filename")
    origin = call_at(scope, scope.follow(source)) if source else None
    if not _loads_objects(scope, call) or (origin and origin.method == "dumps"):
        return
    chosen = origin.argument(0) if origin and origin.name == "open" else source
    trust, flow = evidence_of(scope, chosen)
    if call.name.startswith("marshal.") and trust < Trust.OUTSIDE:
        yield Flag(call.node, f"Bad data can make `{call.name}` crash Python.", "low")
        return
    message = f"`{call.name}` runs code that the data names."
    yield Flag(call.node, message, severity_of(scope, trust), flow=flow)


XML = Rule(
    "unsafe-xml",
    "security",
    "low",
    611,
    codes=(*(f"{tool}{number}" for tool in "SB" for number in range(313, 320)),),
    what="XML parser open to entity attacks",
    why="Entities in a document can read local files or expand to gigabytes. Parse XML from "
    "outside with `defusedxml`, or turn entities off.",
    bad="""\
from xml.etree import ElementTree


def parse(text):
    return ElementTree.fromstring(text)
""",
    good="""\
from defusedxml import ElementTree


def parse(text):
    return ElementTree.fromstring(text)
""",
)
_PARSING = table("parse parseString fromstring iterparse XML feed")


@on_call(
    XML,
    members("xml.etree.ElementTree lxml.etree", "parse fromstring iterparse XML"),
    members("xml.dom.minidom xml.dom.pulldom xml.sax xml.dom.expatbuilder", "parse parseString"),
)
def _parsed(scope: Scope, call: Call) -> Flags:
    trust, flow = evidence_of(scope, call.argument(0), Danger.HTML)
    if trust > Trust.OWN and not call.argument(1, "parser"):
        severity: Severity = "medium" if trust is Trust.OUTSIDE else "low"
        yield Flag(
            call.node, f"`{call.name}` expands the document's entities.", severity, flow=flow
        )


@on_call(XML, "lxml.etree.XMLParser .setFeature")
def _entities_on(scope: Scope, call: Call) -> Flags:
    switch = call.keywords.get("resolve_entities")
    if label_of(call.argument(0)).startswith("feature_external"):
        switch = call.argument(1)
    if constant_of(scope, switch) is not True:
        return
    parsing = [it for it in scope.get(calls_of).values() if it.method in _PARSING]
    documents = [evidence_of(scope, it.argument(0), Danger.HTML) for it in parsing]
    trust, flow = worst(documents or [Evidence(Trust.CALLER)])
    if trust > Trust.OWN:
        severity: Severity = "high" if presumed(scope, trust) >= Trust.CALLER else "low"
        yield Flag(
            call.node, "External entities let a document read local files.", severity, flow=flow
        )


UNPINNED_DOWNLOAD = Rule(
    "unpinned-download",
    "security",
    "info",
    494,
    what="download from a model hub with no revision",
    why="Whoever controls the repository can change what the next run loads.",
    bad="""\
from huggingface_hub import snapshot_download

FOLDER = snapshot_download("example/model")
""",
    good="""\
from huggingface_hub import snapshot_download

FOLDER = snapshot_download("example/model", revision="5d0f2e8")
""",
    codes=("B615",),
    in_tests=False,
)
