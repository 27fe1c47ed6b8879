"""Arrays, tables and options come in here, and are validated once."""
