"""Makes nbgrader's own commands and formgrader's buttons agree with `course`.

Classes are named as strings: nbgrader only logs a failed import in this file, and would
then run students' code unconfined.
"""

c = get_config()  # noqa: F821

c.GenerateAssignment.preprocessors.prepend(["course.instructor.release.notes.DropNotes"])
c.ClearSolutions.code_stub = {"python": "# YOUR CODE HERE"}
c.ClearSolutions.text_stub = "*Write your answer here.*"

c.Autograde.exporter_class = "course.instructor.grade.nbgrader_route.ConfinedGrading"
