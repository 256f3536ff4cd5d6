"""Fitness criteria. Each returns a penalty: lower is better."""

from varsel_builtins.criteria import accuracy, likelihood, parsimony, ranking

CRITERIA = {
    "auc": ranking.auc,
    "auc-grid": ranking.auc_grid,
    "spearman": ranking.spearman,
    "holdout-auc": ranking.HoldoutAuc,
    "deviance": likelihood.deviance,
    "aic": likelihood.aic,
    "aicc": likelihood.aicc,
    "bic": likelihood.bic,
    "pvalue": parsimony.PValue,
    "size": parsimony.size,
    "length": parsimony.length,
    "brier": accuracy.brier,
    "accuracy": accuracy.accuracy,
    "balanced-accuracy": accuracy.balanced_accuracy,
    "absolute-error": accuracy.absolute_error,
}
