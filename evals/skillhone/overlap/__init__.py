"""Skills that do the same job."""
