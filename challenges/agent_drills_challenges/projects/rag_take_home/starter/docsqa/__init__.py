"""Answers questions from a product's documentation."""
