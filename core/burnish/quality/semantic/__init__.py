"""Static analyses that the checks share. None recurses on the depth of an expression."""
