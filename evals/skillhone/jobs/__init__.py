"""What the on-demand jobs share."""
