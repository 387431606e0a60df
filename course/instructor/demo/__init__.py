"""A simulated class, whose every score is known before it is graded."""
