"""Word vectors, association, and meanings learned from context."""
