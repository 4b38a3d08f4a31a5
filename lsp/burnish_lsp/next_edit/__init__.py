"""The next edit: a request for editors that draw it, and a code action for the others."""
