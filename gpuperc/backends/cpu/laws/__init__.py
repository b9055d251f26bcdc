"""Placement laws: which nodes hold a message in a trial."""
