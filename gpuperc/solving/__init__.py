"""The shuffle of one named placement."""
