"""Everything stored about a class, in nbgrader's `gradebook.db`."""
