"""`course check`: runs a student's notebook afresh and says what would cost points."""
