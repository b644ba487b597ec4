# Rscript audit_delong.R FILE: for each set of rows, print pROC's variance, covariance and p-value by DeLong's method.
for (rows in split(table <- read.csv(commandArgs(trailingOnly = TRUE)[1]), table$set)) {
  curves <- lapply(rows[c("first", "second")], pROC::roc, response = rows$label, direction = "<", quiet = TRUE)
  test <- pROC::roc.test(curves$first, curves$second, method = "delong")
  found <- c(pROC::var(curves$first, method = "delong"), pROC::cov(curves$first, curves$second, method = "delong"))
  cat(sprintf("%.17g", c(found, test$p.value)), "\n")
}
