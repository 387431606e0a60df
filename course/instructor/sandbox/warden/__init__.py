"""The process that stands between the grader and a kernel, and holds the kernel to the limits."""
