"""Runs notebooks, each in a fresh, confined process forked from one that has done the imports."""
