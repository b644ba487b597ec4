"""The derivation rules. Each matches structure, and returns a formula or declines."""
