"""Runs the rules and the tools on a file, merges and suppresses their findings, and scores it."""
