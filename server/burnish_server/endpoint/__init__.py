"""A model on the user's own server: Ollama, llama-server, vLLM or another with OpenAI's API."""
