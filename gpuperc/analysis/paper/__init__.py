"""The paper's claims, scored against the counts."""
