"""TensorRT engines: how they are built, and where they are kept."""
