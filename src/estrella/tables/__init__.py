"""Distance tables: the one builder and the one store."""
