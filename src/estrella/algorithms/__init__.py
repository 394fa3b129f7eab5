"""The search loops, which know no domain, and the containers they use."""
