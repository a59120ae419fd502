"""Measures every model against published results, and writes docs/accuracy.md.

perf-validate does all the fitting and predicting, as it would for a user.
"""
