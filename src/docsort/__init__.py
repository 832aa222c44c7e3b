"""Turn a pile of documents into named groups, and learn to sort new ones.

Public names load on first use, so that importing the package costs nothing.
"""

import lazy_loader

__version__ = "0.2.0"

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
