"""The process that imports the libraries once, and from which every kernel is forked."""
