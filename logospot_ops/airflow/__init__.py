"""The operators and the task group."""
