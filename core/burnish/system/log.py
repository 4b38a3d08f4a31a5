"""The log of a server, in which an exception may quote the text that was being worked on."""

import logging


class _Masking(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        from burnish.secrets.masking import masked_prose  # most sessions log nothing

        return masked_prose(super().format(record))


def log_to_stderr(layout: str) -> None:
    """Send warnings and errors there, with their secrets masked."""
    handler = logging.StreamHandler()
    handler.setFormatter(_Masking(layout))
    logging.basicConfig(handlers=[handler])
