from tests.rules.cases import cases, check_case

TABLE = r"""
## linear-search-in-loop
def unique(items):
    seen = []
    for item in items:
        if item not in seen:
            seen.append(item)
    return seen
--
def unique(items):
    seen = set()
    for item in items:
        if item not in seen:
            seen.add(item)
            yield item
--
def vowels(text):
    wanted = ["a", "e"]
    return [letter for letter in text if letter in wanted]
## linear-search-in-loop
class Filter:
    def __init__(self, rows):
        self.blocked = [row.id for row in rows]
    def keep(self, users):
        return [user for user in users if user.id not in self.blocked]
--
def keep(users, blocked):
    blocked = set(blocked)
    return [user for user in users if user.id not in blocked]
## linear-search-in-loop
def tally(text):
    words = text.split()
    return {word: words.count(word) for word in words}
## linear-search-in-loop
def ranks(scores):
    ordered = sorted(scores)
    return [ordered.index(score) for score in scores]
## list-as-queue
def visit(start):
    queue = [start]
    while queue:
        queue.extend(queue.pop(0).children)
--
def visit(queue):
    count = 0
    while queue:
        queue.pop()
        count += 1
    return count
## nested-loop-join
def attach(orders, users):
    for order in orders:
        for user in users:
            if user["id"] == order["user"]:
                order["name"] = user["name"]
                break
--
def owned(users):
    return [pet for user in users for pet in user.pets if pet.owner == user.id]
## nested-loop-join
def attach(orders, users):
    for order in orders:
        order.user = next(user for user in users if user.id == order.user_id)
## nested-loop-join
def has_pair(numbers, target):
    for i in range(len(numbers)):
        for j in range(i + 1, len(numbers)):
            if numbers[i] + numbers[j] == target:
                return True
    return False
## nested-loop-join
def find(users, wanted):
    return [user for user in users if user.id == wanted]
def attach(orders, users):
    return [find(users, order.user_id) for order in orders]
## invariant-in-loop
def above(rows):
    for row in rows:
        mean = sum(other.value for other in rows) / len(rows)
        if row.value > mean:
            yield row
--
def totals(rows):
    return [sum(row) for row in rows]
## invariant-in-loop
import re
def matches(lines, pattern):
    for line in lines:
        if re.compile(pattern).search(line):
            yield line
## invariant-in-loop
def kept(items, banned):
    return [item for item in items if item not in set(banned)]
## sort-in-loop
def running(values):
    return [sum(values[: i + 1]) for i in range(len(values))]
## sort-in-loop
def schedule(tasks):
    while tasks:
        tasks.sort()
        yield tasks.pop()
## copy-in-loop
def gather(pages):
    result = []
    for page in pages:
        result = result + page.items
    return result
--
def gather(pages):
    result, count = [], 0
    for page in pages:
        result += page.items
        count = count + page.size
    return result, count
## copy-in-loop
import pandas as pd
def gather(paths):
    frame = pd.DataFrame()
    for path in paths:
        frame = pd.concat([frame, pd.read_csv(path)])
    return frame
## string-concat-in-loop
def receive(link):
    data = b""
    while chunk := link.read(9):
        data += chunk
    return data
--
def lines(rows):
    for row in rows:
        line = row.name
        line += "!"
        yield line
## query-in-loop
def orders_of(db, user):
    return db.execute("SELECT * FROM orders WHERE user = ?", (user,)).fetchall()
def report(db, users):
    return {user: orders_of(db, user) for user in users}
--
def report(db, batches):
    for batch in batches:
        yield db.execute("SELECT * FROM orders WHERE user = ANY(?)", batch)
## file-reopened
def log(path, events):
    for event in events:
        with open(path, "a") as file:
            file.write(event)
--
def sizes(paths):
    for path in paths:
        with open(path) as file:
            yield len(file.read())
## file-reopened
import json
def rates():
    with open("rates.json") as file:
        return json.load(file)
def convert(amounts):
    return [amount * rates()["EUR"] for amount in amounts]
## setup-in-loop
import smtplib
def notify(host, messages):
    for message in messages:
        with smtplib.SMTP(host, timeout=5) as link:
            link.send_message(message)
## exponential-recursion
def distance(a, b):
    if not a or not b:
        return len(a) + len(b)
    return 1 + min(distance(a[1:], b), distance(a, b[1:]))
--
def depth(node, level):
    return max(depth(node.left, level + 1), depth(node.right, level + 1)) if node else level
## sort-for-extreme
def best(players):
    ranked = sorted(players, key=score, reverse=True)
    return ranked[0]
## whole-file-read
def errors(path):
    with open(path) as file:
        lines = file.read().splitlines()
    return sum(1 for line in lines if "ERROR" in line)
## busy-wait
def work(queue):
    while True:
        if not queue.empty():
            queue.get().run()
--
def skip(file):
    while file.readline():
        pass
## blocking-in-async
import requests
async def page(url):
    return requests.get(url, timeout=3)
--
import asyncio, requests
async def page(url):
    return await asyncio.to_thread(lambda: requests.get(url, timeout=3))
## fetch-then-filter
def adults(cursor):
    cursor.execute("SELECT name, age FROM users")
    rows = cursor.fetchall()
    return [row for row in rows if row[1] > 1]
## repeated-work
def score(item):
    return item.compute()
def good(items):
    return [score(item) for item in items if score(item) > 1]
## missing-early-exit
def has_admin(users):
    admins = [user for user in users if user.admin]
    return len(admins) > 0
## linear-search-in-loop
def mode(values):
    return max(values, key=values.count)
## sort-in-loop
def ordered(values):
    result = []
    for value in values:
        result = sorted([*result, value])
    return result
## exponential-recursion
def choose(n, k):
    if k in (0, n):
        return 1
    return choose(n - 1, k - 1) + choose(n - 1, k)
## whole-file-read
def copy(source, target):
    target.write(source.read())
## whole-file-read
def errors(path):
    with open(path) as file:
        lines = file.readlines()
    count = 0
    for line in lines:
        count += "ERROR" in line
    return count, len(lines)
## nested-loop-join
def by_team(people):
    teams = {person.team for person in people}
    return {team: [p for p in people if p.team == team] for team in teams}
## nested-loop-join
def ranks(scores):
    return [sum(1 for other in scores if other > score) for score in scores]
## nested-loop-join
class Stock:
    def find(self, sku):
        for item in self.items:
            if item.sku == sku:
                return item
        raise KeyError(sku)
    def total(self, skus):
        return sum(self.find(sku).price for sku in skus)
## invariant-in-loop
def clean(words, stop_words):
    return [word for word in words if word not in [stop.lower() for stop in stop_words]]
## invariant-in-loop
def label(rows, users):
    for row in rows:
        names = {user.id: user.name for user in users}
        yield names[row.user]
## invariant-in-loop
import statistics
def outliers(values):
    found = []
    for value in values:
        if abs(value - statistics.mean(values)) > 2:
            found.append(value)
    return found
## invariant-in-loop
class Series:
    def scaled(self):
        return [value / max(self.values) for value in self.values]
## linear-search-in-loop
def missing(wanted, present):
    return [name for name in wanted if name not in present]
## copy-in-loop
def chunks(data, size):
    while data:
        yield data[:size]
        data = data[size:]
## query-in-loop
def names(db, ids):
    cursor = db.cursor()
    found = []
    for number in ids:
        cursor.execute("SELECT name FROM users WHERE id = %s", (number,))
        found.append(cursor.fetchone())
    return found
## sequential-await
async def pages(session, urls):
    found = []
    for url in urls:
        async with session.get(url) as response:
            found.append(await response.text())
    return found
## sort-for-extreme
def newest(files):
    files.sort(key=age)
    return files[0]
## missing-early-exit
def first(users):
    found = [user for user in users if user.admin]
    return found[0] if found else None
"""


@cases(TABLE)
def test_weak_form_is_flagged_and_fixed_forms_are_clean(rule, weak, fixed, snapshot):
    check_case(rule, weak, fixed, snapshot)
