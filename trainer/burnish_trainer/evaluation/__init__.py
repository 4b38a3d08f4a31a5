"""The one evaluation behind the gate and `burnish eval`: generate, measure, compare."""
