"""The ROC curves of laws with atoms."""
