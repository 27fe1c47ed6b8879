# Solves X.mtx and y.txt tightly at lambda.txt, in the current folder: Rscript solve.R FAMILY ALPHA
suppressMessages(library(glmnet))
args <- commandArgs(trailingOnly = TRUE)
X <- as(readMM("X.mtx"), "CsparseMatrix")
if (nnzero(X) > length(X) / 2) X <- as.matrix(X)
fit <- glmnet(
  X, scan("y.txt", quiet = TRUE), family = args[1], alpha = as.numeric(args[2]),
  lambda = scan("lambda.txt", quiet = TRUE), control = list(thresh = 1e-14, maxit = 1e7)
)
writeBin(as.vector(as.matrix(coef(fit))), "coefs")
