"""scikit-learn estimators over the same studies as `varsel.select`."""

from varsel.estimators.classifiers import RuleClassifier, SelectionClassifier
from varsel.estimators.selector import GeneticSelector

__all__ = ["GeneticSelector", "RuleClassifier", "SelectionClassifier"]
