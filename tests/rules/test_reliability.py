from tests.rules.cases import cases, check_case

TABLE = r"""
## resource-leak
import sqlite3
def count(path):
    db = sqlite3.connect(path)
    total = db.execute("SELECT COUNT(*) FROM t").fetchone()[0]
    db.close()
    return total
--
import sqlite3
def count(path):
    db = sqlite3.connect(path)
    try:
        return db.execute("SELECT COUNT(*) FROM t").fetchone()[0]
    finally:
        db.close()
--
import sqlite3
def connect(path):
    db = sqlite3.connect(path)
    db.row_factory = sqlite3.Row
    return db
## resource-leak
import json
def load(path):
    return json.load(open(path))
## resource-leak
def first(path):
    file = open(path)
    for line in file:
        if line:
            return line
    file.close()
    return None
## lock-not-released
class Account:
    def take(self, amount):
        self.lock.acquire()
        if amount > self.balance:
            return False
        self.balance -= amount
        self.lock.release()
        return True
--
def take(lock, store):
    lock.acquire()
    try:
        store.take()
    finally:
        lock.release()
## lock-order
class Bank:
    def pay(self):
        with self.a_lock:
            with self.b_lock:
                self.move()
    def refund(self):
        with self.b_lock, self.a_lock:
            self.move()
## unguarded-shared-state
from concurrent.futures import ThreadPoolExecutor
def count(items):
    total = 0
    def work(item):
        nonlocal total
        total += item
    with ThreadPoolExecutor() as pool:
        list(pool.map(work, items))
    return total
## missing-await
class Job:
    async def save(self):
        await self.store.put()
    async def run(self):
        self.save()
--
import asyncio
async def save(store):
    await store.put()
async def run(stores):
    await asyncio.gather(*[save(store) for store in stores])
## possible-none
import re
VERSION = re.compile(r"(\d+)")
def major(text):
    found = VERSION.match(text)
    return int(found.group(1))
--
import re
def major(text):
    found = re.match(r"(\d+)", text)
    if found is None:
        raise ValueError(text)
    return found[1]
## possible-none
import os
def port():
    return int(os.environ.get("PORT"))
--
import os
def port():
    return int(os.environ.get("PORT", "80"))
## possible-none
def find(users, name):
    for user in users:
        if user.name == name:
            return user
    return None
def email(users, name):
    return find(users, name).email
## possibly-unbound
def load(read, log):
    try:
        data = read()
    except OSError:
        log.exception("Failed")
    return data
--
def load(read, fast):
    if fast:
        data = read()
    read()
    if fast:
        return data
    return None
--
import sys
def main(read):
    try:
        data = read()
    except OSError:
        sys.exit(1)
    return data
## endless-loop
def total(rows):
    index = result = 0
    while index < len(rows):
        if not rows[index]:
            continue
        result += rows[index]
        index += 1
    return result
## changed-while-iterated
def expire(sessions):
    for key, session in sessions.items():
        if session.old:
            del sessions[key]
--
def expire(sessions):
    for key, session in list(sessions.items()):
        if session.old:
            del sessions[key]
--
def drop(jobs):
    for job in jobs:
        if job.done:
            jobs.remove(job)
            break
## exhausted-iterator
import csv
def totals(file):
    rows = csv.reader(file)
    count = sum(1 for _ in rows)
    return count, [row[0] for row in rows]
## off-by-one
def total(values):
    result = 0
    for i in range(len(values) + 1):
        result += values[i]
    return result
--
def steps(values):
    return [values[i + 1] - values[i] for i in range(len(values) - 1)]
## empty-division
def mean_age(users):
    ages = [user.age for user in users if user.active]
    return sum(ages) / len(ages)
--
def mean_age(users):
    ages = [user.age for user in users if user.active]
    if not ages:
        return 0
    return sum(ages) / len(ages)
## float-equality
def paid(prices, amount):
    total = 0.0
    for price in prices:
        total += price
    return total == amount
## unchecked-result
import requests
def user(url):
    response = requests.get(url, timeout=3)
    return response.json()
--
import requests
def user(url):
    response = requests.get(url, timeout=3)
    response.raise_for_status()
    return response.json()
## swallowed-exception
def load(read):
    try:
        return read()
    except Exception:
        return {}
--
def load(read, db):
    try:
        return read()
    except Exception:
        db.rollback()
        raise
## unbounded-retry
import time
def connect(client):
    while True:
        try:
            client.connect()
            break
        except ConnectionError:
            time.sleep(1)
## unchecked-result
import subprocess
def build():
    subprocess.run(["make"], check=False, timeout=5)
--
import subprocess
def build():
    return subprocess.run(["make"], check=False, timeout=5).returncode == 0
## dropped-task
from concurrent.futures import ThreadPoolExecutor
def run(work, items):
    with ThreadPoolExecutor() as pool:
        pool.map(work, items)
## check-then-act
import os
def drop(path):
    if os.path.exists(path):
        os.remove(path)
--
import os
def drop(path):
    if os.path.isdir(path):
        raise ValueError(path)
    os.remove(path)
## possible-none
def email(db, name):
    row = db.execute("SELECT email FROM users WHERE name = ?", (name,)).fetchone()
    return row[0]
## possible-none
import xml.etree.ElementTree as ET
def title(item):
    return item.find("title").text
## unguarded-shared-state
import threading
class Counter:
    def __init__(self):
        self.value = 0
    def increment(self):
        self.value += 1
def run(counter):
    def work():
        counter.increment()
    threading.Thread(target=work).start()
## empty-division
class Stats:
    def rate(self):
        return self.hits / (self.hits + self.misses)
## possibly-unbound
def first(rows):
    for row in rows:
        if row.ok:
            found = row
            break
    return found
## swallowed-exception
def amounts(rows):
    for row in rows:
        try:
            yield int(row)
        except Exception:
            continue
"""


@cases(TABLE)
def test_weak_form_is_flagged_and_fixed_forms_are_clean(rule, weak, fixed, snapshot):
    check_case(rule, weak, fixed, snapshot)
