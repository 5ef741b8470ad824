"""Simulations of the intervals' coverage.

A cell's function draws one study, and yields for each figure: the interval's method, the figure's
name, its estimate, its interval and its true value.
"""
