"""`gpuperc check`: shows that a machine computes what every other machine does."""
