"""The class list, and who each student is in the LMS."""
