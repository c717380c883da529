"""The database of documents, pages, deliveries and history."""
