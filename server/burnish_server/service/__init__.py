"""The server as a process: the model on its worker thread, and the HTTP routes."""
