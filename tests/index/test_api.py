from tests.index.projects import check_project, projects

TABLE = r"""
## a missing member
-- shop/__init__.py
from shop.carts import Cart
-- shop/carts.py
class Base:
    limit = 3
    def empty(self):
        self.items = []
class Cart(Base):
    def total(self):
        return self.prices  #: unknown-attribute high
def new() -> Cart:
    return Cart()
-- main.py
from shop import Cart, carts
from shop.carts import old  #: unknown-attribute high
def use(given: Cart):
    given.empty(), given.items, Cart.limit, given.__dict__
    given.clear()  #: unknown-attribute high
    carts.new().clear()  #: unknown-attribute high
    carts.newest()  #: unknown-attribute high
## what is dynamic or unresolved is unknown
-- kinds.py
from elsewhere import Widget, register
class Lazy:
    def __getattr__(self, name):
        return name
class Filled:
    def __init__(self, **values):
        self.__dict__.update(values)
class Button(Widget):
    pass
@register
class Registered:
    pass
class Shape:
    def describe(self):
        return self.sides
class Square(Shape):
    sides = 4
class Plain:
    pass
class Grafted:
    def size(self):
        return self.rows
-- main.py
import elsewhere
from kinds import Button, Filled, Lazy, Plain, Registered, Shape
def use(shape: Shape, plain: Plain, other: Plain, switch):
    Lazy().a, Filled().a, Button().a, Registered().a, shape.sides, elsewhere.a
    plain.tag = 1
    either = Plain() if switch else elsewhere.make()
    if isinstance(other, elsewhere.Thing):
        other.thing()
    try:
        plain.maybe
    except AttributeError:
        return Plain().tag, either.a
## a library is not the project's module of that name
-- app/services/redis.py
def connect():
    return 1
-- app/services/cache.py
import redis
from app.services import redis as own
CLIENT = redis.Redis()
OTHER = own.Redis()  #: unknown-attribute high
## a model has its framework's methods, and any field
-- models.py
from django.db import models
class Check(models.Model):
    kind = models.TextField()
-- views.py
from models import Check
def use(code):
    check = Check.objects.filter(code=code).get()
    check.save(), check.get_kind_display(), check.owner_id, check.ping_set.count()
    return check.months_list()  #: unknown-attribute high
## arguments
-- mail.py
import dataclasses, functools
def send(to, subject, *, copy=None):
    return to, subject, copy
def log(*parts, **fields):
    return parts, fields
@functools.singledispatch
def render(value):
    return value
class Box:
    def __init__(self, size):
        self.size = size
    def put(self, item):
        return item
    @classmethod
    def of(cls, item):
        return cls(item)
@dataclasses.dataclass
class Point:
    x: int
    y: int = 0
@dataclasses.dataclass
class Named(Point):
    name: str = dataclasses.field(default_factory=str)
-- main.py
from mail import Box, Named, log, render, send
def use(rest, options):
    send("a", subject="b"), send(*rest), send("a", **options), log(1, a=2), render(1, 2)
    Box(1).put(2), Box.put(Box.of(1), 2), Named(1, 2, "a")
    send("a")  #: wrong-arguments high
    send("a", "b", "c")  #: wrong-arguments high
    send("a", "b", bcc="c")  #: wrong-arguments high
    send("a", "b", to="c")  #: wrong-arguments high
    Box()  #: wrong-arguments high
    Box(1).put()  #: wrong-arguments high
    Named(name="a")  #: wrong-arguments high
## None and coroutines
-- store.py
def find(rows, key):
    for row in rows:
        if row.key == key:
            return row
    return None
class Client:
    async def load(self, key) -> dict | None:
        return self.rows.get(key)
    rows = {}
-- main.py
import asyncio
from store import Client, find
def name(rows):
    row = find(rows, 1)
    return row.first + row.last  #: possible-none low
def checked(rows):
    row = find(rows, 1)
    return row.first if row else ""
async def use(client: Client):
    client.load(1)  #: missing-await high
    await asyncio.gather(client.load(2))
    return (await client.load(3))["a"]  #: possible-none low
## a query for each row
-- models.py
from django.db import models
class Book(models.Model):
    author = models.ForeignKey("Author", models.CASCADE)
    title = models.CharField()
def by_id(key):
    return Book.objects.get(id=key)
def title_of(key):
    return by_id(key).title
-- views.py
from models import Book, title_of
def titles(keys):
    return [title_of(key) for key in keys]  #: query-in-loop low
def authors():
    for book in Book.objects.all():
        yield book.author.name  #: query-in-loop medium
        yield book.author.born, book.title, book.author_id
        yield book.reviews.count()  #: query-in-loop medium
def sold():
    return [it.author.name for it in Book.objects.filter(sold=True)]  #: query-in-loop low
def joined():
    return [book.author.name for book in Book.objects.select_related("author")]
def names():
    return [book.title for book in Book.objects.all()]  #: fetch-then-filter low
## a field that can be null
-- models.py
from django.db import models
class Check(models.Model):
    owner = models.ForeignKey("Owner", models.CASCADE)
    last = models.DateTimeField(null=True)
    def due(self, grace):
        return self.last + grace  #: possible-none low
    def late(self, grace):
        return self.last and self.last + grace
    def peers(self):
        return Check.objects.filter(owner_id=self.owner.id)  #: fetch-then-filter info
def is_new():
    return Check.objects.count() == 0  #: fetch-then-filter info
## loggers
-- logs.py
import logging
log = logging.getLogger("app")
-- main.py
from logs import log
log.info("packed {}", 1)  #: broken-logging medium
## small slips
-- jobs.py
import datetime, tempfile
class Job:
    def __init__(self, wait: datetime.timedelta):
        self.wait = wait
    def pause(self):
        return self.wait.seconds  #: wrong-duration low
def scratch():
    _, name = tempfile.mkstemp()  #: resource-leak medium
    try:
        return name
    except OSError as error:
        return error.message  #: unknown-attribute medium
"""


@projects(TABLE)
def test_only_the_marked_lines_have_findings(files, rules):
    check_project(files, rules)
