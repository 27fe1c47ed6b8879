# Writes reference.csv and data.csv, in the current folder: Rscript reference.R
suppressMessages(library(glmnet))
set.seed(1)
n <- 40
p <- 6
X <- round((matrix(rnorm(n * p), n) + 0.7 * rnorm(n) + 0.5) %*% diag(c(1, 2, 0.5, 1, 3, 1)), 2)
colnames(X) <- paste0("x", 1:p)
signal <- drop(X %*% c(1, -0.5, 1, -0.6, 0, 0.2))
data <- data.frame(
  X,
  gaussian = round(5 + 3 * signal + 2 * rnorm(n), 2),
  binomial = rbinom(n, 1, plogis(signal)),
  poisson = rpois(n, exp(0.5 + signal / 2)),
  weights = sample(0:3, n, replace = TRUE),
  offset = round(rnorm(n, sd = 0.4), 2)
)
write.csv(data, "data.csv", row.names = FALSE, quote = FALSE)

cases <- list(
  plain = list(),
  raw = list(standardize = FALSE),
  origin = list(intercept = FALSE),
  weights = list(weights = data$weights),
  offset = list(offset = data$offset),
  factors = list(penalty.factor = c(0, 0.5, 1, 2, 3, 1)),
  bounds = list(lower.limits = c(-Inf, -0.1, 0, 0, -1, -1), upper.limits = c(0.3, 1, Inf, 1, 0, 1))
)
cases$all <- with(cases, c(weights, offset, factors, bounds))

rows <- NULL
for (family in c("gaussian", "binomial", "poisson")) {
  for (case in names(cases)) {
    for (alpha in c(1, 0.4, 0)) {
      fit <- do.call(glmnet, c(cases[[case]], list(
        x = X, y = data[[family]], family = family, alpha = alpha, lambda = c(0.3, 0.08, 0.01),
        control = list(thresh = 1e-22, maxit = 1e7)
      )))
      coefs <- round(t(as.matrix(coef(fit))), 7)
      rows <- rbind(rows, data.frame(family, case, alpha, lambda = fit$lambda, coefs))
    }
  }
}
names(rows)[5] <- "intercept"
write.csv(rows, "reference.csv", row.names = FALSE, quote = FALSE)
