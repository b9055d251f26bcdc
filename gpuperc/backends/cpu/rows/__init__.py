"""Row sources: which nodes cover a function in a trial."""
