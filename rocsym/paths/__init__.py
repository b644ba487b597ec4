"""The ROC curve of each kind of test, as a path through the unit square."""
