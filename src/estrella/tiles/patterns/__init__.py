"""Additive pattern databases, and the searches that use them."""
