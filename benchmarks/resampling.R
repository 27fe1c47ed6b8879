# One resampling job by glmnet, on a saved problem: Rscript resampling.R FOLDER JOB N P MIXING FAMILY
# It prints the seconds taken, and for "choice" the one-standard-error model's size and loss.
suppressMessages(library(glmnet))
args <- commandArgs(trailingOnly = TRUE)
setwd(args[1])
read <- function(name, file = paste0(name, ".f8")) readBin(file, "double", file.size(file) / 8)
n <- as.integer(args[3])
X <- matrix(read("X"), n)
y <- read("y")
model <- list(alpha = as.numeric(args[5]), family = args[6])
folds <- list(foldid = read("folds") + 1)

choice <- function() {
  cv <- do.call(cv.glmnet, c(list(X, y), model, folds))
  point <- which(cv$lambda == cv$lambda.1se)
  c(cv$nzero[point], cv$cvm[point])
}
relaxed <- function() {
  do.call(cv.glmnet, c(list(X, y, lambda = read("alphas"), relax = TRUE), model, folds))
  NULL
}
stability <- function() {
  counts <- 0
  for (pair in 1:50) {
    half <- sample(n) <= n / 2
    for (rows in list(half, !half)) {
      fit <- do.call(glmnet, c(list(X[rows, ], y[rows], lambda = read("alphas")), model))
      counts <- counts + (fit$beta != 0)
    }
  }
  NULL
}
seconds <- system.time(answer <- suppressWarnings(get(args[2])()))[["elapsed"]]
cat(seconds, answer)
