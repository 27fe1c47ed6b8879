# Writes relaxed.csv, the held-out deviances of cv.glmnet(relax = TRUE): Rscript relaxed.R
suppressMessages(library(glmnet))
glmnet.control(thresh = 1e-14, epsnr = 1e-12)
data <- read.csv("data.csv")
X <- as.matrix(data[paste0("x", 1:6)])
rows <- NULL
for (family in c("gaussian", "binomial", "poisson")) {
  cv <- cv.glmnet(
    X, data[[family]], family = family, relax = TRUE, lambda = c(0.3, 0.2, 0.15, 0.1),
    foldid = (seq_len(nrow(X)) - 1) %% 4 + 1
  )
  for (i in seq_along(cv$relaxed$gamma)) {
    part <- cv$relaxed$statlist[[i]]
    rows <- rbind(rows, data.frame(
      family, gamma = cv$relaxed$gamma[i], lambda = part$lambda, loss = part$cvm, error = part$cvsd
    ))
  }
}
write.csv(format(rows, digits = 10, trim = TRUE), "relaxed.csv", row.names = FALSE, quote = FALSE)
