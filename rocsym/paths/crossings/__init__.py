"""Where one ROC curve lies above another: by algebra, by interval arithmetic, or by a search with bounds."""
