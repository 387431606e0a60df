"""Writes grades for a spreadsheet, Canvas or Moodle."""
