"""Measurements and ordered scores: the ICC, its variances, offsets and limits of agreement."""
