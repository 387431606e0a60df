"""Draws notebooks and their outputs as HTML in which nothing that a student wrote runs."""
