"""The local inference server: model files, the engine, suggestions and HTTP. All private."""
