"""Variable selection for clinical outcome models.

__init__.pyi lists the public names. Each is imported when first used, so that `varsel --help` need not wait
for numba or scikit-learn.
"""

import lazy_loader

__version__ = "0.1.0"
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
