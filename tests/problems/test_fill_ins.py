from burnish_trainer.data.problems import Problem

PROMPT = 'def work(path):\n    """Do it, café."""\n'


def fill_ins(clean, tempting=None):
    """Each task as the body with the clean text between marks, and its tempting text."""
    problem = Problem("p", "security", PROMPT, clean, "assert work", tempting)
    return [
        (
            f"{it.context.prefix.removeprefix(PROMPT)}«{it.kept}»{it.context.suffix}".strip(),
            it.rejected or None,
        )
        for it in problem.fill_ins()
    ]


def test_a_weak_line_is_cut_at_its_start_at_its_value_and_at_the_choice():
    assert fill_ins("    return hashlib.sha256(path)\n", "    return hashlib.md5(path)\n") == [
        ("«return hashlib.sha256(path)»", "return hashlib.md5(path)"),
        ("return «hashlib.sha256(path)»", "hashlib.md5(path)"),
        ("return hashlib.«sha256(path)»", "md5(path)"),
    ]


def test_a_name_that_later_lines_use_is_never_left_to_luck():
    body = "    f = open(path{})\n    return f.read()\n"
    tail = "\n    return f.read()"
    assert fill_ins(body.format(", encoding='é'"), body.format("")) == [
        ("«f = open(path, encoding='é')" + tail + "»", "f = open(path)" + tail),
        ("f = «open(path, encoding='é')»" + tail, "open(path)"),
        ("f = open(«path, encoding='é'»)" + tail, "path"),
    ]


def test_the_body_of_a_block_can_take_several_lines():
    clean = "    if path:\n        with lock:\n            path.go()\n"
    assert fill_ins(clean, "    if path:\n        path.go()\n") == [
        ("if path:\n        «with lock:\n            path.go()»", "path.go()")
    ]


def test_without_a_tempting_solution_each_line_is_a_plain_fill_in():
    assert fill_ins("    size = len(path)\n    # Twice.\n    return size + size\n") == [
        ("size = «len(path)»\n    # Twice.\n    return size + size", None),
        ("size = len(path)\n    # Twice.\n    return «size + size»", None),
    ]
