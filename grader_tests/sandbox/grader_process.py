"""A grader in a process of its own: reads a sandbox's settings and cells, and prints the run."""

import ctypes
import json
import os
import struct
import sys
from dataclasses import asdict

from course.instructor.sandbox.job import Code, Job
from course.instructor.sandbox.pool import Sandbox

request = json.load(sys.stdin)
if request.pop("without_fork", False):
    del os.fork
if request.pop("listener_taken", False):
    from course.instructor.sandbox.confine.syscalls import syscall

    allow_all = ctypes.create_string_buffer(struct.pack("HBBI", 6, 0, 0, 0x7FFF0000))
    syscall("prctl", 38, 1, 0, 0, 0)
    syscall("seccomp", 1, 8, struct.pack("HP", 1, ctypes.addressof(allow_all)))
cells = [Code(source) for source in request.pop("cells")]
with Sandbox(workers=1, **request) as box:
    (run,) = box.run([Job("job", cells)])
print(json.dumps(asdict(run)))
