"""From a page and a gallery to logo matches."""
