"""A formula as a reference implementation: source that needs mpmath alone, and gives the caller's precision."""
