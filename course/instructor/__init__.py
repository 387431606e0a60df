"""The instructor half: one subpackage per step of a term. Students never get it."""
