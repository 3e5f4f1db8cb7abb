"""What every part needs: errors, paths, wording, escaping and safe writes."""
