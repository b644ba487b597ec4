"""The ROC curve of several markers, from the law of their log likelihood ratio."""
