"""What a kernel gives up before it runs a notebook: Landlock for files, seccomp for the rest."""
