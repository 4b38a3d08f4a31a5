"""The cases of `test_rule_fixes.py`."""

FORMS = r'''
## sql-injection
import psycopg2
def find(cursor, name, low):
    sql = f"SELECT id FROM t WHERE a LIKE 'x%' AND name = '{name}' AND age >= {low}"
    cursor.execute(sql)
## sql-injection
from sqlalchemy import text
def find(session, user):
    return session.execute(text(f"SELECT id FROM t WHERE name = '{user.name}'"))
## sql-injection
import asyncpg
async def find(db, name, age):
    return await db.fetchrow("SELECT id FROM t WHERE a = '%s' AND b = %s" % (name, age))
## sql-injection
from django.db import connection
def add(request):
    with connection.cursor() as cursor:
        cursor.execute(
            "INSERT INTO t (a, b) VALUES ('"
            + request.GET["a"]
            + "', 1)"
        )
## sql-injection none
import sqlite3
def count(db, table):
    return db.execute(f"SELECT COUNT(*) FROM {table}")
## sql-injection none
def find(db, name):
    return db.execute(f"SELECT id FROM t WHERE name = '{name}'")
## sql-injection none
import sqlite3
def find(db, name):
    sql = f"SELECT id FROM t WHERE name = '{name}'"
    name = name.upper()
    return db.execute(sql), name
## sql-injection none
import sqlite3
def find(db, ids):
    return db.execute(f"SELECT id FROM t WHERE id IN ({ids})")
## shell-injection
import os
def pack(name: str):
    os.system("tar czf " + name + ".tgz " + name)
## shell-injection
import os
def branch(folder):
    return os.popen("git -C %s branch" % folder).read()
## shell-injection none
import subprocess
def count(name):
    subprocess.run(f"cat {name} | wc -l", shell=True, check=True, timeout=9)
## shell-injection none
import subprocess
def build(flags):
    subprocess.run(f"make {flags}", shell=True, check=True, timeout=9)
## resource-leak
import sqlite3
def names(path):
    db = sqlite3.connect(path)
    rows = db.execute("SELECT name FROM t").fetchall()
    db.close()  # done
    return rows
## resource-leak
import json
def load(path):
    return json.load(open(path, encoding="utf-8"))
## resource-leak
import tempfile
def scratch():
    _, name = tempfile.mkstemp()
    return name
## resource-leak none
import csv
def rows(path):
    return csv.reader(open(path, encoding="utf-8"))
## resource-leak none
def load(path, wanted):
    return wanted and open(path, encoding="utf-8").read()
## missing-timeout
import requests
def ping(url):
    return requests.post(
        url,
        json={},  # empty
    )
## missing-timeout
import socket
def ping(host):
    with socket.socket() as link:
        link.connect((host, 80))
## unchecked-result
import requests
def load(url):
    return requests.get(url, timeout=5).json()
## unchecked-result
import subprocess
def build():
    subprocess.run(["make"], timeout=60)
## unspecified-encoding
from pathlib import Path
def load(name):
    return Path(name).read_text()
## unchecked-zip
def pairs(names, ages):
    return dict(zip(names, ages))
## naive-datetime
from datetime import datetime
def stamp():
    return datetime.utcnow().strftime("%H")
## naive-datetime none
from datetime import datetime
def is_late(due):
    return datetime.now() > due
## mutable-default none
def square(n, cache={}):
    return cache.setdefault(n, n * n)
## undefined-name
"""Paths."""
import sys

import attrs
print(Path(sys.argv[0]), attrs)
## undefined-name none
print(totl)
## lost-cause
def load(text):
    try:
        return int(text)
    except ValueError as problem:
        raise KeyError(text)
## generic-exception
def age(years):
    if years < 0:
        raise Exception("negative")
    return years
## swallowed-exception
"""Storing."""
def save(store, item):
    try:
        store.put(item)
    except Exception:
        pass  # best effort
## swallowed-exception
import logging
log = logging.getLogger(__name__)
def save(store, item):
    try:
        store.put(item)
    except Exception:
        log.warning("Not saved")
## unraised-exception
def check(age):
    if age < 0:
        ValueError(age)
## inconsistent-return
def first(rows):
    for row in rows:
        if row.ok:
            return row
## inconsistent-return none
def sign(number):
    if number > 0:
        return "+"
    elif number < 0:
        return "-"
## possible-none
import os
def port():
    return int(os.getenv("PORT"))
## possible-none
def city(user: dict):
    return user.get("address").get("city")
## possible-none
from django.shortcuts import render
from shop.models import Book
def show(request, slug):
    book = Book.objects.filter(slug=slug).first()
    return render(request, book.template)
## possible-none
import re
def year(text):
    found = re.search("[0-9]+", text)
    return found.group()
## needless-handler
def parse(text):
    try:
        # Any base.
        return int(text, 0)
    except ValueError:
        raise
## repeated-lookup
def show(prices: dict):
    for name in prices:
        print(name, prices[name] * 2)
## repeated-lookup
def names(prices):
    return [name for name, _ in prices.items()]
## unverified-tls
import requests
def fetch(url):
    verify = False
    return requests.get(url, verify=verify, timeout=5)
## unsafe-deserialization
from yaml import Loader, load
def restore(text):
    return load(text, Loader)
## exposed-model-fields none
from django.forms import ModelForm
from library import Book
class BookForm(ModelForm):
    class Meta:
        model = Book
        fields = "__all__"
## copy-in-loop
def flat(rows):
    return sum(rows, [])
## debugger-call
def total(prices):
    breakpoint()
    return sum(prices)
## wrong-duration
import time
def timed(job):
    start = time.time()
    job()
    return time.time() - start
## wrong-duration none
import time
def timed(job):
    start = time.time()
    job(start)
    return time.time() - start
## check-then-act
import os
def prepare(path):
    if not os.path.exists(path):
        os.makedirs(path)
## check-then-act
import os
def clear(path):
    if os.path.exists(path):
        os.remove(path)
## discarded-result
def tidy(name: str):
    name.strip()
    return name
## dead-store
def visit(client):
    page = client.get("/login")
    page = client.get("/")
    return page
## unreachable-code
def finish(job):
    return job.result
    job.close()
## commented-out-code
def total(prices):
    # Tax is added later.
    # tax = rate(
    #     prices,
    # )
    # prices = prices + [tax]
    return sum(prices)
## deprecated-call
import logging
logging.getLogger().warn("old")
## missing-wraps
def doubled(function):
    def wrapper(*args, **kwargs):
        return 2 * function(*args, **kwargs)
    return wrapper
## magic-literal
import errors
def check(a, b):
    errors.add(a, "This field is required.")
    errors.add(b, "This field is required.")
    return "This field is required."
## magic-literal none
def check(_, errors):
    errors.add(_("This field is required."), _("This field is required."))
    return _("This field is required.")
## eager-logging none
import logging
logger = logging.getLogger(__name__)
def note(name):
    logger.debug(f"read {name:>9}")
## log-injection
import logging
def note(request):
    logging.info("Search for " + request.args["q"])
## string-concat-in-loop none
def cut(words):
    text = ""
    for word in words:
        text += word
        if len(text) > 9:
            break
    return text
## linear-search-in-loop
def known(names, users):
    members = [user.name for user in users]
    return [name for name in names if name in members]
## linear-search-in-loop
def known(names, members: list[str]):
    for name in names:
        if name in members:
            yield name
## linear-search-in-loop none
def distinct(rows):
    kept = []
    for row in rows:
        if row["id"] and row not in kept:
            kept.append(row)
    return kept
## needless-list
def late(orders):
    return len([order for order in orders if order.late])
## whole-file-read
def show(file):
    for line in file.readlines():
        print(line)
## missing-early-exit
def failed(rows):
    found = False
    for row in rows:
        if row.failed:
            found = True
    return found
## query-in-loop
from django.db import models
class Book(models.Model):
    author = models.ForeignKey("Author", models.CASCADE)
def authors():
    return [book.author.name for book in Book.objects.filter(sold=True)]
## query-in-loop
from django.db import models
class Book(models.Model):
    title = models.TextField()
def tags():
    books = Book.objects.all()
    for book in books:
        yield list(book.tags.all())
## query-in-loop
from sqlalchemy.orm import relationship
class Book:
    author = relationship("Author")
def authors(session):
    for book in session.query(Book).order_by(Book.id).all():
        yield book.author.name
## query-in-loop
from shop import Book
def reviews():
    for book in Book.objects.all():
        yield list(book.review_set.all())
## fetch-then-filter
from shop.models import Book
def size():
    return len(Book.objects.all())
## regex-injection
import re
def find(request, text):
    return re.findall(r"\b" + request.args["q"], text)
## hardcoded-secret
import os
SECRET_KEY = os.environ.get("SECRET_KEY", "k3J9x0Qm7Lp2Vb8Zr5Tn")
## secret-exposed
import logging
def log_in(user, password):
    logging.info(f"Login by {user} with {password}")
    return user.check(password)
## assert-as-guard
def wipe(user, store):
    assert user.is_admin, "admins only"
    store.clear()
## error-disclosure
import traceback
def handle(job):
    try:
        return job()
    except OSError:
        return {"error": traceback.format_exc()}, 500
## failing-open
def is_authorized(user, policy):
    try:
        return policy.permits(user)
    except OSError:
        return True
## unverified-tls
import requests
def fetch(url):
    return requests.get(url, verify=False, timeout=5)
## unverified-tls
import ssl
def context():
    made = ssl.create_default_context()
    made.check_hostname = False
    made.verify_mode = ssl.CERT_NONE
    return made
## cleartext-protocol
import requests
def fetch():
    return requests.get("http://example.com/a", timeout=5)
## debug-enabled
def serve(app):
    app.run(port=80, debug=True)
## all-interfaces
def serve(app):
    app.run(host="0.0.0.0")
## insecure-cookie
def remember(response, value):
    response.set_cookie("session", value)
## predictable-token
import random
import string
def new_token():
    return "".join(random.choice(string.ascii_letters) for _ in range(32))
## unsafe-deserialization
import yaml
def restore(text):
    return yaml.load(text, Loader=yaml.Loader)
## unsafe-xml
from lxml import etree
def parse(text):
    return etree.fromstring(text)
## unsafe-extraction
import tarfile
def unpack(path, target):
    with tarfile.open(path) as archive:
        archive.extractall(target)
## weak-hash
from hashlib import md5
def digest(data):
    return md5(data).hexdigest()
## weak-hash none
import hashlib
def gravatar(email):
    return hashlib.md5(email).hexdigest()
## weak-password-hash
import hashlib
def protect(password, salt):
    return hashlib.pbkdf2_hmac("sha256", password, salt, 1000)
## weak-cipher
from Crypto.PublicKey import RSA
KEY = RSA.generate(1024)
## loose-permissions
import os
def publish(path):
    os.chmod(path, 0o777)
## insecure-temp-file
import tempfile
def scratch():
    return tempfile.mktemp(suffix=".png")
## short-token
import secrets
def reset_token():
    return secrets.token_hex(4)
## unencoded-value
def address(word):
    return f"https://example.com/?q={word}"
## cross-site-scripting
from django.http import HttpResponse
def greet(request):
    return HttpResponse("<p>Hello " + request.GET["name"] + "</p>")
## cross-site-scripting none
def page(request):
    return f"<script>show({request.args['a']})</script>"
## open-redirect
from django.shortcuts import redirect
def leave(request):
    return redirect(request.GET["next"])
## open-redirect
from flask import redirect, request
def leave():
    target = request.args["next"]
    return redirect(target)
'''
