"""Lessons, cards and icons."""
