"""Runs notebooks, each in a fresh, confined process forked from one that has done the imports.

pool     in the grader's process: starts the rest, hands out jobs, yields runs
server   imports and warms libraries, then forks kernels; it never sees a notebook
warden   one per worker: feeds a kernel its cells, enforces the limits, checks the replies
kernel   one per submission: confines itself, then runs the cells in an IPython shell
confine  what a kernel gives up, and `startup` what every Python process does to work without it
"""
