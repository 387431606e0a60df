"""What people read once a class is graded: feedback pages and the class report."""
