import pytest

from course.instructor.sandbox.pool import Sandbox, can_confine


@pytest.fixture(scope="package")
def box():
    """A sandbox with the default limits, warmed as for one of the course's homeworks."""
    imports = ["pandas", "matplotlib.pyplot", "plotly.express", "sklearn.linear_model", "no_such"]
    with Sandbox(workers=2, imports=imports, confined=can_confine()) as sandbox:
        yield sandbox
