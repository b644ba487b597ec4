"""Check other people's numbers against exact values, and say what is wrong with them."""
