"""Grades one submission, which needs no database, and then a class."""
