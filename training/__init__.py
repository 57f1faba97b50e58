"""Pairs, trainers, evaluation, promotion and the recipe of the starter."""
