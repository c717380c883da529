"""Word, Excel and OpenDocument files, set as ordinary pages in the decoder."""
