"""Human evaluation of machine translation."""

__version__ = "1.1.0"
