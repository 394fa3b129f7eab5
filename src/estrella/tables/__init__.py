"""Distance tables: the one builder and the one store."""

DEFAULT_TABLE_LIMIT = 3_000_000_000
