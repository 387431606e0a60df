"""Makes nbgrader's own commands and formgrader's buttons agree with `course`.

Classes are named as strings: nbgrader only logs a failed import in this file, and would
then run students' code unconfined.
"""

c = get_config()  # noqa: F821

# nbgrader's default address spells out the whole path, and misreads a `?` or a `%` in it.
if {"?", "%"} & set(__file__):
    c.CourseDirectory.db_url = "sqlite:///gradebook.db"

# A homework's private/ folder serves hidden checks, and is never handed out.
c.CourseDirectory.ignore.append("[Pp][Rr][Ii][Vv][Aa][Tt][Ee]")
c.GenerateAssignment.preprocessors.prepend(["course.instructor.release.notes.DropNotes"])
c.ClearSolutions.code_stub = {"python": "# YOUR CODE HERE"}
c.ClearSolutions.text_stub = "*Write your answer here.*"
c.GenerateFeedback.preprocessors.prepend(["course.instructor.report.nbgrader_route.KeepPrivate"])
c.ExportApp.plugin_class = "course.instructor.report.nbgrader_route.CurrentExport"

c.Autograde.exporter_class = "course.instructor.grade.nbgrader_route.ConfinedGrading"
