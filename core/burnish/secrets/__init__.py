"""Finding secrets in Python, for masking and for the `hardcoded-secret` rule.

It reads tokens and brackets, so it also works on code that is half typed.
"""
