"""Signs, cases, tidying and substitution: algebra that always ends."""
