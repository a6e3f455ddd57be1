"""Learn from strings and weighted automata with rational kernels."""

import lazy_loader

# The public names are listed in __init__.pyi. They load on first use, so that the command line
# starts without importing Numba or scikit-learn.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

__version__ = "0.1.0"
