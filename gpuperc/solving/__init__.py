"""One placement with named nodes: which function goes where, and what is sent."""
