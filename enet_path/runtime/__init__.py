"""How a call behaves in its process: threads, memory, progress and writing files."""
