# lme4's estimates for the formula in the first argument and the CSV on standard input,
# under the names that a lexpect fit gives them.
suppressMessages(library(lme4))
trials <- read.csv(file("stdin"))
fit <- lmer(as.formula(commandArgs(TRUE)[1]), trials, control = lmerControl(calc.derivs = FALSE))
plain <- function(names) sub("(Intercept)", "Intercept", names, fixed = TRUE)
fixed <- coef(summary(fit))
spread <- as.data.frame(VarCorr(fit))
spread$grp <- sub("\\.[0-9]+$", "", spread$grp)
names <- c(
  "coefficient_intercept",
  sprintf("coefficient[%s]", rownames(fixed)[-1]),
  with(spread, ifelse(grp == "Residual", "residual_sd", ifelse(
    is.na(var2),
    sprintf("%s_coefficient_sd[%s]", grp, plain(var1)),
    sprintf("%s_correlation[%s~%s]", grp, plain(var1), var2)
  )))
)
estimates <- data.frame(parameter = names, lme4 = c(fixed[, 1], spread$sdcor), se = c(fixed[, 2], spread$sdcor * NA))
write.csv(estimates, stdout(), row.names = FALSE)
