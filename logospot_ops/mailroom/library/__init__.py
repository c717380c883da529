"""The logo library: kept in the ledger as mail passes, and used to search it and to suggest senders."""
