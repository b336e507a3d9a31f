"""Measurements of models: numbers in, numbers out."""
