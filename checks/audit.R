# Rscript audit.R FILE DIRECTION [MAX_FPR CORRECT]: add pROC's AUC to each row of a reference file.
args <- commandArgs(trailingOnly = TRUE)
rows <- read.csv(args[1])
numbers <- function(cell) scan(text = gsub("[][,]", " ", cell), quiet = TRUE)
area <- function(labels, scores) {
  curve <- pROC::roc(numbers(labels), numbers(scores), levels = c(0, 1), direction = args[2], quiet = TRUE)
  if (length(args) == 2) return(as.numeric(pROC::auc(curve)))
  range <- c(1, 1 - as.numeric(args[3]))
  as.numeric(pROC::auc(curve, partial.auc = range, partial.auc.correct = as.logical(args[4]),
                       allow.invalid.partial.auc.correct = TRUE))
}
rows$result <- sprintf("%.17g", mapply(area, rows$labels, rows$scores))
write.csv(rows, args[1])
