"""`course publish`: the git repository that students copy, with a history of its own."""
