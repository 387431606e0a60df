"""Times `course` against nbgrader. Run it with `make bench`, on a quiet machine."""
