"""The model in memory. llama.cpp runs in a child process, and only `native.py` imports it."""
