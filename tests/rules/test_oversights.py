from tests.rules.cases import cases, check_case

TABLE = """
## skipped-cleanup
@contextlib.contextmanager
def held(make):
    thing = make()
    yield thing
    thing.close()
--
@contextlib.contextmanager
def held(make):
    thing = make()
    try:
        yield thing
    finally:
        thing.close()
## skipped-cleanup
def work(jobs, handle):
    handle(jobs.get(True))
    handle(None)
    jobs.task_done()
--
def work(jobs, handle):
    job = jobs.get(True)
    try:
        handle(job)
    finally:
        jobs.task_done()
## wrong-duration
def timed(action):
    start = time.time()
    action()
    return time.time() - start
--
def age(record):
    return time.time() - record.created
--
def parts(start, end):
    span = end - start
    return span.days, span.seconds
## endless-recursion
class Box:
    @size.setter
    def size(self, value):
        self.size = value
--
class Box:
    @size.setter
    def size(self, value):
        self._size = value or self.size
## endless-recursion
--
def make():
    class Label:
        def str(self):
            return str(self)
    return Label
--
async def tick(group):
    await group.pause()
    return group.start(tick(group))
## endless-loop
def idle(ready):
    done = False
    while not done:
        ready.wait()
--
def take(items, ready):
    with ready:
        while not items:
            ready.wait()
        return items.pop()
## predictable-token
def choose_token(letters):
    return random.choices(letters, k=20)
--
def choose_token(vocabulary, weights):
    return random.choices(vocabulary, weights)
## unsafe-extraction
def unpack(archive, target):
    for name in archive.namelist():
        with open(os.path.join(target, name), "wb") as file:
            file.write(archive.read(name))
--
def unpack(archive, target):
    for name in archive.namelist():
        with open(os.path.join(target, os.path.basename(name)), "wb") as file:
            file.write(archive.read(name))
## unencoded-value
def link(words):
    return f"/find?q={words}"
--
def link(words):
    return f"/find?q={quote(words)}"
## copy-in-loop
def patched(state, patches):
    for patch in patches:
        state = copy.deepcopy(state)
        state.update(patch)
    return state
--
def patched(state, patches):
    state = copy.deepcopy(state)
    for patch in patches:
        state.update(patch)
    return state
"""


@cases(TABLE)
def test_the_weak_form_is_found_and_the_fixed_ones_are_clean(rule, weak, fixed, snapshot):
    check_case(rule, weak, fixed, snapshot)
