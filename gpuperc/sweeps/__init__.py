"""From flags and sweep files to a checked description of a run. Nothing here starts work."""
