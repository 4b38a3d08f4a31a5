from burnish import score
from tests.index.projects import check_project, findings_in, projects

TABLE = r"""
## into a sink in another file
-- app/views.py
from flask import request
from app.db import find
def search():
    return find(request.args["q"])
-- app/db.py
def find(name):
    return db.execute(f"SELECT id FROM users WHERE name = '{name}'")  #: sql-injection critical
## out of a helper, through a relative import and a re-export
-- app/__init__.py
from .web.inputs import field
-- app/web/inputs.py
from flask import request
def field(name):
    return request.form.get(name, "").strip()
-- app/web/jobs.py
import os
from .. import field
def pack():
    os.system("gzip " + field("name"))  #: shell-injection critical
## callers show that a parameter is fixed, unless the function is handed on
-- src/tools/__init__.py
-- src/tools/run.py
def fixed(text):
    return eval(text)  #: code-injection low
def uncalled(text):
    return eval(text)  #: code-injection high
def handed_on(text):
    return eval(text)  #: code-injection high
def relayed(text):
    return eval(text)  #: code-injection high
def relay(text):
    return relayed(text)
-- main.py
from tools.run import fixed, handed_on
fixed("1 + 1")
handed_on("2")
register(handed_on)
## one helper, two calls
-- text.py
def tidy(text, fallback=""):
    return text.strip() or fallback
def constant(text):
    return "ls"
-- views.py
import os
from text import constant, tidy
def view(request):
    os.system(tidy("ls"))  #: shell-injection low
    os.system(constant(request.GET["x"]))  #: shell-injection low
    os.system(tidy("", fallback=request.GET["x"]))  #: shell-injection critical
## the items of a returned tuple
-- query.py
def clause(name):
    return "name = ?", [name]
-- views.py
from query import clause
def view(request, db):
    where, values = clause(request.GET["name"])
    db.execute(f"SELECT id FROM users WHERE {where}", values)
    db.execute(f"SELECT id FROM users WHERE {values[0]}")  #: sql-injection critical
## through an object's state and its base class
-- jobs.py
import os
class Base:
    def __init__(self, name, program):
        self.name = name
        self.program = program
class Job(Base):
    def start(self):
        os.system(self.program)  #: shell-injection low
        os.system("gzip " + self.name)  #: shell-injection critical
-- views.py
from jobs import Job
def view(request):
    Job(request.POST["name"], "true").start()
## only a subclass of the receiver's class can override
-- stores.py
class Store:
    def drop(self, key):
        return key
class Notes(Store):
    pass
class Scripts(Store):
    def drop(self, key):
        return eval(key)  #: code-injection low
def view(request, notes: Notes):
    notes.drop(request.GET["x"])
    Scripts().drop("1")
## each keyword stays apart, and a model's keys are its own
-- jobs.py
def start(**options):
    eval(options["title"])  #: code-injection critical
    eval(options.get("folder"))  #: code-injection low
def update(row, changes):
    for name, value in changes.model_dump().items():
        setattr(row, name, value)
    for name, value in changes.items():
        setattr(row, name, value)  #: unsafe-reflection medium
def view(request, row):
    start(title=request.GET["x"], folder="a")
    update(row, request.POST)
## recursion ends
-- a.py
import b
def down(text, count):
    return b.up(text, count - 1) if count else text
-- b.py
import a
def up(text, count):
    return a.down(text, count)
def view(request):
    return eval(up(request.GET["x"], 3))  #: code-injection critical
## a cleaner counts for its own sink
-- views.py
import base64, html, os, shlex
from django.http import HttpResponse
from django.shortcuts import redirect
def view(request):
    text = request.GET["x"]
    HttpResponse(html.escape(text))
    redirect(html.escape(text))  #: open-redirect medium
    os.system("echo " + shlex.quote(text))  #: shell-injection low
    HttpResponse(shlex.quote(text))  #: cross-site-scripting high
    HttpResponse(html.unescape(html.escape(text)))  #: cross-site-scripting high
    eval(base64.b64decode(base64.b64encode(text)))  #: code-injection critical
    eval(f"{int(request.GET['n'])} + 1")  #: code-injection low
## a project's cleaners and checks are read
-- safety.py
import re
def clean(text):
    return text.strip()
def word(text):
    return re.sub(r"[^\w]", "", text)
def fine(name):
    return ".." not in name
def filled(name):
    return len(name) > 0
-- views.py
from safety import clean, filled, fine, word
def view(request):
    name = request.GET["name"]
    remove(open("files/" + word(name)))
    remove(open("files/" + clean(name)))  #: path-traversal high
    if filled(name):
        remove(open("files/" + name))  #: path-traversal high
    if fine(name):
        remove(open("files/" + name))
        eval(name)  #: code-injection critical
## a name counts only if the code behind it does something
-- safety.py
def clean_path(name):
    return name.strip()
def validate_url(url):
    if not url:
        raise ValueError
def escape_html(text):
    return "".join(f"&#{ord(it)};" if it in "<>&" else it for it in text)
-- views.py
import safety
def view(request):
    text = request.GET["x"]
    HttpResponse(safety.escape_html(text))
    send_file("/srv/" + safety.clean_path(text))  #: path-traversal high
    safety.validate_url(text)
    redirect(text)  #: open-redirect medium
## a pattern or a quote counts for what it lets through
-- views.py
import re
SPACE = re.compile(r"\s+")
BAD = ["DROP", "DELETE"]
def view(request, db):
    text = request.GET["x"]
    db.execute(f"SELECT a FROM t WHERE b = {SPACE.sub('', text)}")  #: sql-injection critical
    if re.fullmatch(r"[\w./-]+", text):
        db.execute(f"SELECT a FROM t WHERE b = {text}")
        send_file("/srv/" + text)  #: path-traversal high
    if "'" not in text and not any(it in text for it in BAD):
        db.execute(f"SELECT a FROM t WHERE b = {text}")  #: sql-injection critical
    redirect("https://example.com/" + text)
    redirect("https://example.com" + text)  #: open-redirect medium
    eval(text * 1)  #: code-injection critical
## dataclasses, forms, aliases and collections that are lent
-- parts.py
import dataclasses
from django import forms
@dataclasses.dataclass
class Job:
    name: str
    kind: str
class Search(forms.Form):
    text = forms.CharField()
    order = forms.ChoiceField()
def fill(words, word):
    words.append(word)
-- views.py
from parts import Job, Search, fill
def view(request):
    job, form, words, held = Job(request.GET["x"], "a"), Search(request.GET), [], []
    eval(job.kind)  #: code-injection low
    eval(job.name)  #: code-injection critical
    eval(form.cleaned_data["order"])  #: code-injection low
    eval(form.cleaned_data["text"])  #: code-injection critical
    fill(words, request.GET["x"])
    eval(words[0])  #: code-injection critical
    alias = held
    alias.append(request.GET["x"])
    eval(held[0])  #: code-injection critical
## a class in place of an attribute
-- pages.py
class Page:
    Form = None
    def view(self, text):
        return eval(self.Form(text))  #: code-injection low
class Login(Page):
    class Form:
        pass
## guards hold only where they were passed
-- views.py
def late(request):
    code = request.GET["x"]
    eval(code)  #: code-injection critical
    if not code.isdigit():
        return None
    return eval(code)  #: code-injection low
def unrelated(request):
    code = request.GET["x"]
    if not code or code == "help" or len(code) > 9 or code not in request.POST:
        return None
    return eval(code)  #: code-injection critical
def only_logged(request, log):
    code = request.GET["x"]
    if code not in ("a", "b"):
        log("odd")
    return eval(code)  #: code-injection critical
def quoted(request, db):
    name = request.GET["x"]
    if "'" in name:
        raise ValueError
    db.execute(f"SELECT id FROM users WHERE name = '{name}'")
## constant branches, fixed keys and places
-- views.py
import configparser, io, subprocess
def view(request, unsure):
    text, limit = request.GET["x"], 86
    eval("1" if 7 * 42 - limit > 200 else text)  #: code-injection low
    eval("1" if unsure else text)  #: code-injection critical
    match "ab"[1]:
        case "a":
            chosen = text
        case _:
            chosen = "1"
    eval(chosen)  #: code-injection low
    held = {"a": "1"}
    held["b"] = text
    eval(held["a"])  #: code-injection low
    eval(held[unsure])  #: code-injection critical
    row = ["1", text, "2"]
    row.pop(0)
    eval(row[1])  #: code-injection low
    eval(row[0])  #: code-injection critical
def held(request):
    config, buffer, words = configparser.ConfigParser(), io.StringIO(), ["sh"]
    config.set("s", "a", "1")
    config.set("s", "b", request.GET["x"])
    eval(config.get("s", "a"))  #: code-injection low
    eval(config.get("s", "b"))  #: code-injection critical
    buffer.write(request.GET["x"])
    eval(buffer.getvalue())  #: code-injection critical
    words.append("-c")
    words.append(request.GET["x"])
    subprocess.run(words, check=True, timeout=5)  #: shell-injection critical
## loops and handlers
-- views.py
def view(request, rows):
    first, last = True, "1"
    for _ in rows:
        if not first:
            eval(last)  #: code-injection critical
        first, last = False, request.GET["x"]
    code = "1"
    try:
        code = request.GET["x"]
        code = str(int(code))
    except ValueError:
        eval(code)  #: code-injection critical
## names in SQL that are the program's own
-- db.py
def count(db, model):
    return db.execute(f"SELECT count(*) FROM {model.__tablename__}")
def emptied(db, table):
    return db.execute(f"DELETE FROM {table}")  #: sql-injection medium
def dropped(db, table):
    return db.execute(f"DROP TABLE {table}")  #: sql-injection low
def reset(db, source):
    dropped(db, source.name)
def insert(db, row):
    return db.execute(f"INSERT INTO t ({', '.join(row)}) VALUES (?)", [*row.values()])
def update(db, row):
    columns = ", ".join(f"{key} = ?" for key, _ in row.items())
    return db.execute(f"UPDATE t SET {columns}")  #: sql-injection critical
-- views.py
from db import insert, update
def view(request, db):
    insert(db, {"name": request.GET["name"]})
    update(db, request.GET)
    db.execute(request.GET["sql"])  #: sql-injection critical
## a broken hash is graver for what a request sends, unless it only makes a key
-- views.py
import hashlib
def stamp(request):
    digest = hashlib.md5()  #: weak-hash medium
    digest.update(request.body)
    etag = hashlib.md5(request.body)  #: weak-hash low
    return digest, etag
## Flask
-- app.py
import random
from flask import Flask, jsonify, make_response, request, send_file, session
app = Flask(__name__)
@app.route("/")
def hello():
    return f"Hello {request.args['who']}"  #: cross-site-scripting high
@app.get("/json")
def data():
    if request.args["who"]:
        return {"who": request.args["who"]}
    return jsonify(request.args["who"]), 200
@app.route("/header")
def header():
    return make_response(("fine", {"X-Who": request.args["who"]}))
@app.route("/file/<name>/<path:rest>")
def file(name, rest):
    send_file(f"files/{name}")
    send_file(f"files/{rest}")  #: path-traversal high
    eval(name)  #: code-injection critical
@app.post("/enter")
def enter(response):
    session["user_id"] = request.form["id"]  #: untrusted-session high
    session["theme"] = request.form["theme"]
    session["mark"] = str(random.random())  #: predictable-token medium
    response.set_cookie("theme", "dark", secure=False)  #: insecure-cookie medium
@app.post("/login")
def login(users):
    if users.check_password(request.form["id"], request.form["password"]):
        session["user_id"] = request.form["id"]
## FastAPI
-- schemas.py
import enum, os
from pydantic import BaseModel
class Search(BaseModel):
    text: str
    limit: int
class Order(str, enum.Enum):
    NAME = "name"
def term(q: str = ""):
    return q
def convert(name):
    os.system(f"convert {name}")  #: shell-injection critical
-- api.py
from fastapi import APIRouter, Depends
from schemas import Order, Search, convert, term
router = APIRouter()
@router.post("/search")
def search(body: Search, page: int, db=Depends(connect)):
    db.execute(f"SELECT id FROM {db.table} LIMIT {body.limit} OFFSET {page}")
    db.execute(f"SELECT id FROM t WHERE a = '{body.text}'")  #: sql-injection critical
    return f"Found {body.text}"
@router.get(path="/page", response_class=HTMLResponse)
def page(order: Order, tasks: BackgroundTasks, q=Depends(term), way=Query(pattern="^(asc|desc)$")):
    db.execute(f"SELECT id FROM t ORDER BY {order.value} {way}")
    tasks.add_task(convert, q)
    return f"Found {q}"  #: cross-site-scripting high
## Django
-- shop/__init__.py
-- shop/models.py
from django.db import models
class Order(models.Model):
    user = models.ForeignKey("auth.User", models.CASCADE)
class Product(models.Model):
    name = models.TextField()
-- shop/urls.py
from django.urls import path
from shop import views
patterns = [path("<slug:name>/<path:rest>", views.page), path("<int:pk>", views.order)]
-- shop/views.py
from django.shortcuts import get_object_or_404, render
from shop.models import Order, Product
def page(request, name, rest):
    eval(name)  #: code-injection low
    eval(rest)  #: code-injection critical
def order(request, pk):
    Product.objects.get(pk=pk)
    return render(request, "a.html", get_object_or_404(Order, pk=pk))  #: missing-owner-check medium
def own(request):
    found = Order.objects.get(id=request.GET["id"])
    return found if found.user == request.user else None
"""


@projects(TABLE)
def test_only_the_marked_lines_have_findings(files, rules):
    check_project(files, rules)


def test_a_finding_shows_each_step_from_its_source():
    files = {
        "inputs.py": "def field(request):\n    return request.GET['q']\n",
        "views.py": "import inputs, jobs\ndef view(req):\n    jobs.run(inputs.field(req))\n",
        "jobs.py": "\n\ndef run(code):\n    return eval(code)\n",
    }
    [finding] = findings_in(files)["jobs.py"]
    assert [(it.path, it.line, it.message) for it in finding.flow] == [
        ("inputs.py", 2, "`request.GET` comes from outside."),
        ("views.py", 3, "`field` gives it."),
        ("views.py", 3, "It is passed to `run` as `code`."),
        ("", 4, finding.message),
    ]


def test_in_a_lone_text_a_caller_can_only_make_it_worse():
    def severity(call):
        [finding] = score(f"def run(text):\n    return eval(text)\n\n\n{call}\n").findings
        return finding.severity

    assert severity("run('1')") == "high"
    assert severity("def view(request):\n    return run(request.GET['x'])") == "critical"


def test_a_sink_cannot_hide_in_a_deep_expression():
    [finding] = score("def run(text):\n    return eval(text)" + " + 1" * 400 + "\n").findings
    assert finding.severity == "high"
