"""An adapter's files: PEFT's form, GGUF and bundles."""
