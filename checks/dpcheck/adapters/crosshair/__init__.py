"""The one place where CrossHair is used: a solver's search for inputs that reach a rare branch.

What it finds are only candidates. CrossHair treats floats as real numbers and passes stand-ins
that some libraries mishandle, so every candidate must be run again outside it, and its finding
nothing proves nothing.
"""

from dpcheck.adapters.crosshair.probes import Probe, SymbolicDraw
from dpcheck.adapters.crosshair.solving import search_symbolically

__all__ = ["Probe", "SymbolicDraw", "search_symbolically"]
