from burnish.context.pieces import choose_pieces
from burnish.project.privacy import Exclusions
from burnish.prompt.context import Context, Piece
from burnish_lsp.transport.documents import Document

SHAPES = '''
class Square:
    side: int

    def area(self) -> int:
        return self.side**2

    def _hidden(self): ...


async def draw(shape, *, colour="red"):
    """Draws."""
'''
SQUARE = Piece("shapes.py", "class Square:\n    side: int\n    def area(self) -> int: ...")
DRAW = Piece("shapes.py", "async def draw(shape, *, colour='red'): ...")


def pieces(root, prefix, recent=(), globs=()):
    (root / "app").mkdir(exist_ok=True)
    (root / "app" / "__init__.py").touch()
    (root / "app" / "shapes.py").write_text(SHAPES)
    (root / "app" / "broken.py").write_text("def (")
    context = Context("main.py", prefix, "")
    found = choose_pieces(context, root / "app" / "main.py", recent, Exclusions(globs, [root]))
    return tuple(piece for piece, _ in found)


def test_imported_definitions_come_in_the_order_of_their_last_use(tmp_path):
    source = "from .shapes import (\n    Square as Box,\n    draw,\n)\nfrom .broken import x\n"
    assert pieces(tmp_path, source + "draw(Box(") == (SQUARE, DRAW)
    assert pieces(tmp_path, "from app import shapes\nshapes.draw(") == (DRAW, SQUARE)
    assert pieces(tmp_path, source, globs=("shapes.py",)) == ()


def test_imports_far_above_the_cursor_are_repeated_if_used_nearby(tmp_path):
    source = "import json\nimport os\nfrom math import floor\n" + "x = 1\n" * 400 + "floor(json."
    assert pieces(tmp_path, source) == (Piece("imports", "import json\nfrom math import floor"),)


def test_like_code_is_taken_from_recent_files(tmp_path):
    like = "for order in orders:\n    total += order.price"
    recent = [Document("untitled:1", like, 1), Document("untitled:2", "nothing = alike", 1)]
    assert pieces(tmp_path, "for order in orders:\n    ", recent) == (Piece("untitled.py", like),)
