"""The likelihood ratio on atoms, in order."""
