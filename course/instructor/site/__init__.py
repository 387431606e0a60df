"""`course site`: the executed lectures and the homework prompts as static pages, by Sphinx."""
