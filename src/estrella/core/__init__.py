"""What every layer shares: problems, results, errors and plain helpers."""
