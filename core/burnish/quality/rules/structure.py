"""Rules about size, waste, and the settings of libraries."""

from burnish.quality.model.rule import Rule

RULES = (
    Rule(
        "complex-function",
        "maintainability",
        "medium",
        1121,
        what="function with too many paths",
        why="Each branch is another case to understand and to test. Radon counts the paths; up "
        "to half over the limit, the finding is low.",
        bad="""\
def is_ready(job):
    return (
        (job.owner and job.queue and job.image and job.command)
        and (job.cores or job.gpus or job.nodes or job.pool)
        and (job.memory or job.swap or job.disk or job.volume)
        and (job.start or job.cron or job.event or job.manual)
    )
""",
        good="""\
NEEDED = ("owner", "queue", "image", "command")


def is_ready(job):
    return all(getattr(job, name) for name in NEEDED) and job.has_resources() and job.has_trigger()
""",
        codes=("C901",),
    ),
    Rule(
        "commented-out-code",
        "maintainability",
        "low",
        1085,
        what="block of code that is commented out",
        why="Nothing checks it, so it goes stale, and the reader must guess whether it still "
        "matters. A single line is let pass, since it is often an example.",
        bad="""\
def total(prices):
    # discount = lookup(prices)
    # return sum(prices) - discount
    return sum(prices)
""",
        good="def total(prices):\n    return sum(prices)\n",
        codes=("ERA001",),
    ),
    Rule(
        "roundabout-logic",
        "maintainability",
        "low",
        None,
        what="condition that takes the long way round",
        why="The reader must undo a negation or a comparison to see the simple test behind it.",
        bad="def is_adult(age):\n    return True if age >= 18 else False\n",
        good="def is_adult(age):\n    return age >= 18\n",
        codes=("SIM101", "SIM103", "SIM118", "PIE810", "SIM208", "SIM210", "SIM211", "E712"),
        in_tests=False,
    ),
    Rule(
        "needless-copy",
        "performance",
        "low",
        1176,
        what="collection that is copied to no purpose",
        why="The copy takes time and memory in proportion to the data, and the result is the "
        "same without it.",
        bad="def ranked(scores):\n    return sorted(list(scores))\n",
        good="def ranked(scores):\n    return sorted(scores)\n",
        codes=("C403", "C404", "C411", "C413", "C414", "PERF101"),
    ),
    Rule(
        "repeated-lookup",
        "performance",
        "info",
        1176,
        what="lookup of a value that the loop can give",
        why="Each item is found twice, or fetched and not used.",
        bad="""\
def show(prices):
    for name, price in prices.items():
        print(name, price, prices[name] * 2)
""",
        good="""\
def show(prices):
    for name, price in prices.items():
        print(name, price, price * 2)
""",
        codes=("PLC0206", "PLR1733", "PLR1736", "PERF102"),
        in_tests=False,
    ),
    Rule(
        "unsafe-fork",
        "reliability",
        "low",
        833,
        what="`preexec_fn` in a subprocess call",
        why="It runs between fork and exec, where a lock that another thread held is never "
        "released.",
        bad="""\
import os
import subprocess


def start(command):
    return subprocess.Popen(command, preexec_fn=os.setsid)
""",
        good="""\
import subprocess


def start(command):
    return subprocess.Popen(command, start_new_session=True)
""",
        codes=("PLW1509",),
    ),
    Rule(
        "exposed-model-fields",
        "security",
        "medium",
        915,
        what="Django form or view that exposes everything",
        why="A field that is added later, such as `is_staff`, can be set or seen by any visitor.",
        bad="""\
from django.forms import ModelForm


class ProfileForm(ModelForm):
    class Meta:
        fields = "__all__"
""",
        good="""\
from django.forms import ModelForm


class ProfileForm(ModelForm):
    class Meta:
        fields = ("name", "city")
""",
        codes=("DJ003", "DJ006", "DJ007"),
    ),
    Rule(
        "raw-orm-sql",
        "security",
        "high",
        89,
        what="SQL built at run time for Django's `extra` or `RawSQL`",
        why="The ORM passes this text to the database as it is, so a value in it can change the "
        "query.",
        bad="""\
from django.db.models.expressions import RawSQL


def ranked(users, order):
    return users.annotate(rank=RawSQL(order, []))
""",
        good="""\
from django.db.models.expressions import RawSQL


def ranked(users, bonus):
    return users.annotate(rank=RawSQL("points + %s", [bonus]))
""",
        codes=("S610", "S611"),
    ),
    Rule(
        "weak-snmp",
        "security",
        "medium",
        319,
        what="SNMP without authentication or privacy",
        why="Versions 1 and 2c, and version 3 without keys, send credentials and data in the "
        "clear.",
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
    ),
    Rule(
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
    ),
)
