"""Distance tables: the one builder and the one store."""

DEFAULT_TABLE_LIMIT = 3_000_000_000

BUILD_MEMORY = 4
"""A large build holds up to this many times the size of its tables."""
