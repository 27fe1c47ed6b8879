# Time glmnet on a saved problem: Rscript entrant.R FOLDER SETTING TOL HOPELESS N P L1_RATIO FAMILY
# SETTING is a type.gaussian, with "cv-" before it to time ten-fold cv.glmnet instead.
suppressMessages(library(glmnet))
args <- commandArgs(trailingOnly = TRUE)
setwd(args[1])
tol <- as.numeric(args[3])
hopeless <- as.numeric(args[4])
shape <- as.integer(args[5:6])
read <- function(name, type = "double") readBin(name, type, file.size(name) / 4)

X <- if (file.exists("indptr")) {
  sparseMatrix(
    i = read("indices", "integer"), p = read("indptr", "integer"), x = read("values"),
    dims = shape, index1 = FALSE
  )
} else {
  matrix(read("values"), shape[1])
}
y <- read("y")
alphas <- read("alphas")
control <- if (tol > 0) list(thresh = tol, maxit = 1e8) else list()
crossing <- startsWith(args[2], "cv-")
entrant <- if (crossing) cv.glmnet else glmnet

times <- c()
repeat {
  start <- Sys.time()
  fit <- entrant(
    X, y, family = args[8], alpha = as.numeric(args[7]), lambda = alphas, standardize = FALSE,
    type.gaussian = sub("cv-", "", args[2]), control = control
  )
  times <- c(times, as.numeric(Sys.time() - start, units = "secs"))
  enough <- length(times) > 3 && sum(times[-1]) > 1
  beaten <- sum(times) > 2 && min(times) > hopeless * (if (length(times) > 1) 1 else 5)
  if (enough || beaten || sum(times) > 6 || hopeless == 0) break
}
if (crossing) fit <- fit$glmnet.fit
writeBin(c(min(times), as.vector(as.matrix(coef(fit)))), "answer")
