"""From bytes to pages and text, within limits."""
