"""From the inbox into the archive and the ledger."""
