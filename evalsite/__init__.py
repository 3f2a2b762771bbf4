"""Human evaluation of machine translation."""

__version__ = "1.0.0"
