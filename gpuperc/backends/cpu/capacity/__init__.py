"""Matching where a node computes up to c functions. It keeps a load for each node, and never clones nodes."""
