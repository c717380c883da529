"""The `logospot` command."""
