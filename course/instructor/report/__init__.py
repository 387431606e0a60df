"""What people read once a class is graded: formgrader, feedback pages and the class report."""
