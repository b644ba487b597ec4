"""The likelihood ratio of each kind of pair: where it rises and falls, and what its law is."""
