"""The one file that knows the MCP SDK."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import ParamSpec, TypeVar

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from burnish import __version__
from burnish.errors import BurnishError
from burnish.mcp.tools import ProjectTools

Arguments = ParamSpec("Arguments")
Answer = TypeVar("Answer")

_INSTRUCTIONS = (
    "Burnish scores Python code from 0 to 100 for maintainability, security, performance and "
    "reliability. After editing, call score_change, and fix what it lists as added or worsened. "
    "Paths count from the project's folder. No tool changes a file."
)


def build_server(folder: Path) -> MCPServer:
    """A server for one project."""
    server = MCPServer(
        "burnish", version=__version__, instructions=_INSTRUCTIONS, log_level="WARNING"
    )
    tools = ProjectTools(folder)
    harmless = ToolAnnotations(read_only_hint=True, idempotent_hint=True, open_world_hint=False)
    add = server.tool(annotations=harmless)
    add(_explaining(tools.score_file))
    add(_explaining(tools.score_change))
    add(_explaining(tools.explain_rule))
    add(_explaining(tools.get_fixes))
    return server


def _explaining(tool: Callable[Arguments, Answer]) -> Callable[Arguments, Answer]:
    """The SDK keeps the words of any other exception from the agent."""

    @wraps(tool)
    def call(*arguments: Arguments.args, **named: Arguments.kwargs) -> Answer:
        try:
            return tool(*arguments, **named)
        except (BurnishError, OSError) as error:
            raise ToolError(str(error)) from error

    return call
