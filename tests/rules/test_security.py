from tests.rules.cases import cases, check_case

TABLE = r"""
## sql-injection
def find(db, name, order):
    query = "SELECT * FROM users WHERE active = 1"
    if name:
        query += " AND name = '%s'" % name
    return db.execute(query + order)
--
def find(db, ids):
    marks = ",".join("?" * len(ids))
    return db.execute(f"SELECT * FROM users WHERE id IN ({marks})", ids)
--
def find(db, ids):
    marks = ", ".join(["%s"] * len(ids))
    return db.execute(f"SELECT * FROM users WHERE id IN ({marks})", ids)
--
def find(db, name):
    clauses, values = [], []
    if name:
        clauses.append("name = ?")
        values.append(name)
    return db.execute("SELECT * FROM users WHERE " + " AND ".join(clauses), values)
## sql-injection
def listing(db, column):
    return db.execute("SELECT * FROM users ORDER BY {}".format(column))
--
COLUMNS = {"name": "name", "age": "born"}
def listing(db, column):
    return db.execute(f"SELECT * FROM users ORDER BY {COLUMNS[column]}")
--
def listing(db, column, down):
    if column not in ("name", "age"):
        raise ValueError(column)
    return db.execute(f"SELECT * FROM users ORDER BY {column} {'DESC' if down else 'ASC'}")
## shell-injection
import subprocess
def ping(host):
    return subprocess.check_output(["sh", "-c", "ping " + host])
--
import subprocess
def ping(host):
    return subprocess.check_output(["ping", host], timeout=5)
## path-traversal
import os
class Store:
    def read(self, name):
        with open(os.path.join(self.root, name)) as file:
            return file.read()
--
import os
class Store:
    def read(self, name):
        path = os.path.realpath(os.path.join(self.root, name))
        if not path.startswith(self.root + os.sep):
            raise ValueError(name)
        with open(path) as file:
            return file.read()
--
from pathlib import Path
ROOT = Path("files")
def read(name):
    return (ROOT / Path(name).name).read_text()
## path-traversal
from flask import send_file
@app.route("/files/<path:name>")
def download(name):
    return send_file(f"files/{name}")
--
from flask import send_file
@app.route("/files/<int:number>")
def download(number):
    return send_file(f"files/{number}")
## path-traversal
from pathlib import Path
ROOT = Path("files")
def read(name: str):
    target = ROOT / name
    if not target.exists():
        return None
    return target.read_bytes()
--
from pathlib import Path
ROOT = Path("files")
def read(name: str):
    target = (ROOT / name).resolve()
    if ROOT not in target.parents:
        return None
    return target.read_bytes()
## unsafe-extraction
import zipfile
def unpack(path, target):
    with zipfile.ZipFile(path) as archive:
        archive.extractall(target)
--
import zipfile
def unpack(path, target):
    with zipfile.ZipFile(path) as archive:
        for name in archive.namelist():
            if not (target / name).resolve().is_relative_to(target):
                raise ValueError(name)
        archive.extractall(target)
## request-forgery
import requests
from flask import request
def preview():
    body = request.get_json()
    return requests.get(body["url"], timeout=3)
--
import requests
from flask import request
from urllib.parse import urlparse
def preview(hosts):
    url = request.args.get("url", "")
    if urlparse(url).hostname not in hosts:
        return None
    return requests.get(url, timeout=3)
--
import requests
from flask import request
def preview():
    return requests.get(f"https://example.com/{request.args['id']}", timeout=3)
## open-redirect
def login(request):
    return redirect(request.GET.get("next") or "/")
--
def login(request):
    target = request.GET.get("next", "/")
    if not target.startswith("/") or target.startswith("//"):
        target = "/"
    return redirect(target)
## cross-site-scripting
def listing(comments):
    return "".join("<li>" + comment.text + "</li>" for comment in comments)
--
from html import escape
def listing(comments):
    rows = "".join(f"<li>{escape(comment.text)}</li>" for comment in comments)
    return f"<ul>{rows}</ul>"
## query-injection
def find(link, name):
    return link.search("dc=x", f"(uid={name})")
--
def find(link, name):
    return link.search("dc=x", f"(uid={escape_filter_chars(name)})")
## weak-password-hash
from hashlib import sha256
def protect(password, salt):
    data = (salt + password).encode()
    return sha256(data).hexdigest()
--
import hashlib, hmac
def verify(password, salt, stored):
    return hmac.compare_digest(hashlib.pbkdf2_hmac("sha256", password, salt, 600000), stored)
## predictable-token
import random, string
def temporary_password():
    return "".join(random.choice(string.ascii_letters) for _ in range(12))
--
import random
def roll():
    return random.randint(1, 6)
## hardcoded-secret
import os
KEY = os.environ.get("SECRET_KEY", "dev-s3cret")
--
PASSWORD_FIELD = "password"
API_KEY_HEADER = "X-Api-Key"
token = "identifier"
## hardcoded-secret
URL = "postgresql://admin:hunter22@db/shop"
## secret-exposed
import logging
log = logging.getLogger()
def call(api_key):
    headers = {"Authorization": f"Bearer {api_key}"}
    log.debug("Sending %s", headers)
--
def call(log, api_key):
    log.debug("Key ending in %s", api_key[-4:])
## secret-compared
import hmac
def accept(key, body, given):
    expected = hmac.new(key, body, "sha256").hexdigest()
    return expected == given
--
def is_comma(token, other):
    return token == other
## static-salt
from Crypto.Cipher import AES
IV = b"\0" * 16
def seal(key):
    return AES.new(key, AES.MODE_CBC, IV)
--
import os
from Crypto.Cipher import AES
def seal(key):
    return AES.new(key, AES.MODE_CBC, os.urandom(16))
## regex-backtracking
import re
EMAIL = re.compile(r"^([a-zA-Z0-9]+\.?)*@x$")
--
import re
EMAIL = re.compile(r"^([a-z]+\.)*[a-z]+@x$")
## unsafe-extraction
import tarfile
def unpack(path, target):
    with tarfile.open(path) as archive:
        archive.extractall(target, members=archive.getmembers())
## secret-exposed
def find(user, api_token):
    raise LookupError(f"No account for {user} with {api_token}")
## weak-hash
import hashlib, hmac
def sign(key, message):
    return hmac.new(key, message, hashlib.md5).digest()
## secret-compared
class Api:
    def authorize(self, headers):
        return headers.get("X-Api-Key") == self.api_key
## secret-compared
def verify_token(provided, expected):
    return provided == expected
## predictable-token
import hashlib, time
def make_session_id(user):
    return hashlib.sha256(f"{user}{time.time()}".encode()).hexdigest()
## predictable-token
import random
class Invitations:
    def create(self):
        return "".join(random.choices("abc", k=20))
## path-traversal
import os
def save(directory, upload):
    with open(os.path.join(directory, upload.filename), "wb") as file:
        file.write(upload.data)
## sql-injection
def find(cursor, name):
    sql = "Select * From users Where name = '" + name + "'"
    cursor.execute(sql)
## shell-injection
import subprocess
def convert(name):
    subprocess.run(f"convert {name} out.png".split(), check=True, timeout=5)
## loose-permissions
import os
def store(path):
    return os.open(path, os.O_CREAT | os.O_WRONLY, 0o666)
## secret-exposed
import logging
def login(credentials):
    logging.info("Login: %s", credentials)
## open-redirect
from flask import redirect
def after_login(next_url):
    return redirect(next_url)
## unsafe-reflection
def update(user, changes):
    for key, value in changes.items():
        setattr(user, key, value)
## loose-permissions
def save_token(path, token):
    with open(path, "w") as file:
        file.write(token)
--
import os
def save_token(path, token):
    with os.fdopen(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600), "w") as file:
        file.write(token)
"""


@cases(TABLE)
def test_weak_form_is_flagged_and_fixed_forms_are_clean(rule, weak, fixed, snapshot):
    check_case(rule, weak, fixed, snapshot)
