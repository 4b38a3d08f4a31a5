"""The rules, in a folder for each dimension. `catalogue.py` finds whatever stands in those."""
