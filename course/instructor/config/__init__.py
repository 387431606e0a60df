"""A course folder, its settings and its limits."""

SETTINGS_FILE = "course.toml"
