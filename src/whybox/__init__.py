"""Explain the decisions of tabular models, and measure whether the explanations are true."""

import lazy_loader

# The public names are those in __init__.pyi. Each loads on first use, so importing is instant.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
