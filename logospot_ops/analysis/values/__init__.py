"""Read the values of a printed invoice. Each is given only with support, and is None otherwise."""
