"""Work beyond one thread or one run: pools, batches and checkpoints."""
