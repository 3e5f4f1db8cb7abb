"""What a script prints, reads and starts, as far as its text tells. Nothing is run."""
