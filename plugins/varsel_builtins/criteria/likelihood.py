"""The deviance, alone or with a price on the number of coefficients. Branch and bound can bound these."""

from collections.abc import Callable

import numpy as np

from varsel import Fits, Floats, Ints


class DeviancePlus:
    """The deviance plus a function of the numbers of coefficients and patients."""

    patientwise = False

    def __init__(
        self, size_term: Callable[[Ints, int], Floats], description: str, prices_size: bool = True
    ) -> None:
        self.size_term, self.__doc__, self.prices_size = size_term, description, prices_size

    def __call__(self, fits: Fits) -> Floats:
        return fits.deviance + self.size_term(fits.parameters, len(fits.outcome))


def _corrected_akaike(parameters: Ints, patients: int) -> Floats:
    spare = patients - parameters - 1
    return np.where(spare > 0, 2 * parameters * patients / np.maximum(spare, 1), np.inf)


deviance = DeviancePlus(lambda k, n: 0.0 * k, "Minus twice the log likelihood.", prices_size=False)
aic = DeviancePlus(lambda k, n: 2.0 * k, "Akaike's information criterion.")
aicc = DeviancePlus(_corrected_akaike, "Akaike's information criterion, corrected for small cohorts.")
bic = DeviancePlus(lambda k, n: np.log(n) * k, "The Bayesian information criterion.")
