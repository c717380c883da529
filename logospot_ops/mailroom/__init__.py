"""Settings, intake, the ledger, the decision and delivery."""
