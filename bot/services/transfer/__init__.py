"""Whole campaigns out to a file and back."""
