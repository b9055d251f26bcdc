"""Results in memory, and their arithmetic."""
