"""An assignment as read from source/, and the gate for all that students get of it."""
