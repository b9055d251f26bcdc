"""What a trial is. This package needs NumPy alone."""
