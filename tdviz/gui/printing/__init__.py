"""Worksheets and flashcards on paper."""
