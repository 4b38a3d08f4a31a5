from tests.rules.cases import cases, check_case

TABLE = r"""
## duplicate-code
def users(rows):
    result = []
    for row in rows:
        name = row["name"].strip().title()
        if name:
            result.append({"name": name, "kind": "user"})
    return sorted(result, key=len)
def groups(records):
    'Padding changes nothing.'
    found = []
    for record in records:
        pass
        title = record["title"].strip().title()
        if title:
            found.append({"title": title, "kind": "group"})
    return sorted(found, key=len)
--
class Point:
    def __init__(self, a, b, c, d, e, f):
        self.a = a
        self.b = b
        self.c = c
        self.d = d
        self.e = e
        self.f = f
        self.g = a
        self.h = b
## duplicate-code
def validate(form, errors):
    name = form.get("name", "").strip()
    if not name:
        errors.append("name is required")
    elif len(name) > 100:
        errors.append("name is too long")
    city = form.get("city", "").strip()
    if not city:
        errors.append("city is required")
    elif len(city) > 100:
        errors.append("city is too long")
    street = form.get("street", "").strip()
    if not street:
        errors.append("street is required")
    elif len(street) > 100:
        errors.append("street is too long")
## nested-conditions
def ship(order):
    if order:
        if order.paid:
            if order.items:
                if order.address:
                    order.send()
--
def size(n):
    if n < 1:
        return "none"
    elif n < 2:
        return "one"
    elif n < 3:
        return "two"
    elif n < 4:
        return "three"
    return "many"
## unreachable-code
def sign(n, log):
    if n:
        return 1
    else:
        return 0
    log.info("Done")
--
def nothing():
    return
    yield
## dead-store
def price(item):
    total = item.net
    if item.taxed:
        total = item.gross
    else:
        total = item.base
    return total
--
def last(items):
    previous = 1
    for item in items:
        yield previous
        previous = item
## unused-private
class Report:
    def render(self):
        'Unlike _legacy.'
        return self._rows()
    def _rows(self):
        return []
    def _legacy(self):
        return None
--
def never_called(value):
    return value
## manual-index
def total(rows):
    index = result = 0
    while index < len(rows):
        result += rows[index]
        index += 1
    return result
--
def double(rows):
    for i in range(len(rows)):
        rows[i] = 2 * rows[i]
"""


@cases(TABLE)
def test_weak_form_is_flagged_and_fixed_forms_are_clean(rule, weak, fixed, snapshot):
    check_case(rule, weak, fixed, snapshot)
