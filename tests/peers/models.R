# Adds responses to the columns of data.csv, and writes responses.csv and models.csv: Rscript models.R
suppressMessages({
  library(glmnet)
  library(survival)
})
glmnet.control(epsnr = 1e-16, mxitnr = 1000)
set.seed(2)
data <- read.csv("data.csv")
X <- as.matrix(data[paste0("x", 1:6)])
n <- nrow(X)
signals <- scale(X %*% matrix(c(1, -0.5, 1, 0, 0, 0, -1, 0, 0, 1, 0, 0, 0, 0.5, 0, -1, 0, 0.3), 6))
stop <- ceiling(4 * rexp(n, exp(signals[, 1] / 2)))
y <- data.frame(
  class = apply(exp(signals), 1, function(odds) sample(3, 1, prob = odds)),
  y = round(2 * signals + rnorm(3 * n), 2),
  cost = round(rgamma(n, 3, exp(-signals[, 1] / 2)), 2),
  start = floor(stop * runif(n, 0, 0.7)),
  stop,
  event = rbinom(n, 1, 0.8),
  site = rep(1:2, n / 2)
)
write.csv(y, "responses.csv", row.names = FALSE, quote = FALSE)

times <- Surv(y$stop, y$event)
spells <- stratifySurv(Surv(y$start, y$stop, y$event), y$site)
models <- list(
  multinomial = list(y = y$class, family = "multinomial", type.multinomial = "grouped"),
  apart = list(y = y$class, family = "multinomial"),
  responses = list(y = as.matrix(y[2:4]), family = "mgaussian"),
  gamma = list(y = y$cost, family = Gamma("log")),
  efron = list(y = times, family = "cox", cox.ties = "efron"),
  breslow = list(y = times, family = "cox", cox.ties = "breslow"),
  efron_spells = list(y = spells, family = "cox", cox.ties = "efron"),
  breslow_spells = list(y = spells, family = "cox", cox.ties = "breslow")
)
cases <- list(
  plain = list(),
  raw = list(standardize = FALSE),
  # These factors have a mean of one, so glmnet does not rescale them.
  weights = list(weights = data$weights + 1, penalty.factor = c(0.25, 0.5, 1, 2, 1.25, 1))
)

rows <- NULL
for (model in names(models)) {
  for (case in names(cases)) {
    for (alpha in c(1, 0.4, 0)) {
      fit <- do.call(glmnet, c(models[[model]], cases[[case]], list(
        x = X, alpha = alpha, lambda = c(0.1, 0.02), control = list(thresh = 1e-22, maxit = 1e7)
      )))
      outputs <- if (is.list(coef(fit))) coef(fit) else list(coef(fit))
      for (output in seq_along(outputs)) {
        coefs <- round(t(as.matrix(outputs[[output]])), 7)
        if (ncol(coefs) == 6) coefs <- cbind(0, coefs)
        colnames(coefs) <- c("intercept", colnames(X))
        rows <- rbind(rows, data.frame(model, case, alpha, lambda = fit$lambda, output, coefs))
      }
    }
  }
}
write.csv(rows, "models.csv", row.names = FALSE, quote = FALSE)
