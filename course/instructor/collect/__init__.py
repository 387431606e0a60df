"""Brings students' work into submitted/, and works out how late it is."""
