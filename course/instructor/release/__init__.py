"""source/ to release/: the students' notebooks, their fingerprints and the private keys."""
