"""The log likelihood ratios of several markers, and the law of their sum."""
