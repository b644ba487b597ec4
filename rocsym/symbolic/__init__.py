"""The expression types that every layer shares, and their printers."""
