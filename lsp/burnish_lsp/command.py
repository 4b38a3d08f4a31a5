"""`burnish lsp`. Not a Typer app, as that would take a fifth of the time to the first results."""

import argparse
import gc
import sys

from burnish_lsp.transport.streams import claim_standard_streams


def app(arguments: list[str]) -> None:
    """Run the language server on standard input and output."""
    parser = argparse.ArgumentParser("burnish lsp", description=app.__doc__)
    parser.add_argument("--stdio", action="store_true", help="accepted for editors that pass it")
    parser.parse_args(arguments)

    streams = claim_standard_streams()
    # The protocol's types are many objects that live for ever: collecting them only costs time.
    gc.disable()
    from burnish_lsp.transport.message_types import load_message_types

    load_message_types()
    from burnish_lsp.stdio import serve

    gc.freeze()
    gc.enable()
    sys.exit(serve(streams))
