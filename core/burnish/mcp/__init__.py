"""`burnish mcp`: the analysis for coding agents, over the Model Context Protocol."""
