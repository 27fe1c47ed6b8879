# Time glmnet on saved problems, one for each line of input. `peers.Worker` has the protocol.
# A setting is a type.gaussian, a type.logistic or "default".
suppressMessages(library(glmnet))
options(warn = -1)
invisible(glmnet(diag(3), 1:3))

RENAMED <- c(
  l1_ratio = "alpha", alphas = "lambda", standardize = "standardize", sample_weight = "weights",
  offset = "offset", penalty_factor = "penalty.factor", lower = "lower.limits", folds = "nfolds"
)

read_problem <- function(folder, family) {
  files <- list.files(folder, "[.]f8$", full.names = TRUE)
  parts <- lapply(files, function(file) readBin(file, "double", file.size(file) / 8))
  names(parts) <- sub("[.]f8$", "", basename(files))
  n <- parts$shape[1]
  x <- if (is.null(parts$indptr)) {
    matrix(parts$X, n)
  } else {
    sparseMatrix(i = parts$indices, p = parts$indptr, x = parts$X, dims = parts$shape, index1 = FALSE)
  }
  y <- drop(matrix(parts$y, n))
  model <- switch(family,
    gaussian = list(y = y, family = if (is.matrix(y)) "mgaussian" else "gaussian"),
    multinomial = list(
      y = factor(y), family = family,
      type.multinomial = if (identical(parts$joint, 0)) "ungrouped" else "grouped"
    ),
    cox = list(y = survival::Surv(y[, 1], y[, 2]), family = family, cox.ties = "efron"),
    gamma = list(y = y, family = Gamma("log")),
    list(y = y, family = family)
  )
  given <- intersect(names(RENAMED), names(parts))
  c(list(x = x), model, modifyList(list(alpha = 0.5), setNames(parts[given], RENAMED[given])))
}

best_time <- function(arguments, budget, patience) {
  # The call names its arguments, as a typed one does. glmnet would copy or print their values.
  symbols <- sapply(names(arguments), as.name)
  call <- as.call(c(if (is.null(arguments$nfolds)) quote(glmnet) else quote(cv.glmnet), symbols))
  scope <- list2env(arguments)
  times <- c()
  while (length(times) == 0 || sum(times) < (if (length(times) > 1) budget else patience)) {
    start <- Sys.time()
    fit <- eval(call, scope)
    times <- c(times, as.numeric(Sys.time() - start, units = "secs"))
  }
  list(seconds = min(times), fit = if (is.null(arguments$nfolds)) fit else fit$glmnet.fit)
}

write_points <- function(fit, folder, stride) {
  points <- rev(seq(length(fit$lambda), 1, by = -stride))
  outputs <- if (is.list(fit$beta)) fit$beta else list(fit$beta)
  coefs <- do.call(rbind, lapply(outputs, function(beta) as.matrix(beta[, points, drop = FALSE])))
  intercepts <- matrix(if (is.null(fit$a0)) 0 else fit$a0, length(outputs), length(fit$lambda))
  writeBin(as.vector(coefs), file.path(folder, "coefs"))
  writeBin(as.vector(intercepts[, points]), file.path(folder, "intercepts"))
}

say <- function(...) {
  cat(..., "\n")
  flush(stdout())
}

input <- file("stdin", "r")
folder <- ""
while (length(line <- readLines(input, 1))) {
  words <- strsplit(line, "\t")[[1]]
  numbers <- as.list(setNames(as.numeric(words[4:7]), c("tol", "budget", "patience", "stride")))
  if (words[1] != folder) {
    folder <- words[1]
    problem <- read_problem(folder, words[2])
    invisible(gc())
  }
  arguments <- problem
  if (words[3] %in% c("naive", "covariance")) arguments$type.gaussian <- words[3]
  if (endsWith(words[3], "Newton")) arguments$type.logistic <- words[3]
  if (numbers$tol > 0) arguments$control <- list(thresh = numbers$tol, maxit = 1e8)
  say("started")
  run <- best_time(arguments, numbers$budget, numbers$patience)
  say(run$seconds)
  write_points(run$fit, folder, numbers$stride)
  say(length(run$fit$lambda), tail(run$fit$dev.ratio, 1))
}
