"""A regression course: its data sets, its checks and, in `course.instructor`, its grader."""
