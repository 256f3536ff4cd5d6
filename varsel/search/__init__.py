"""The space of allowed models, and the ways to search it."""
