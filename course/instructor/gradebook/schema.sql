-- nbgrader's own tables. They hold each question's live points and comments, so that formgrader
-- and `nbgrader export` work. A test compares them with those that nbgrader makes.
CREATE TABLE IF NOT EXISTS alembic_version (version_num VARCHAR(32) NOT NULL);
INSERT INTO alembic_version SELECT 'e43177bfe90b' WHERE NOT EXISTS (SELECT 1 FROM alembic_version);
CREATE TABLE IF NOT EXISTS course (id VARCHAR(128) NOT NULL PRIMARY KEY);
CREATE TABLE IF NOT EXISTS student (
    id VARCHAR(128) NOT NULL PRIMARY KEY, first_name VARCHAR(128), last_name VARCHAR(128),
    email VARCHAR(128), lms_user_id VARCHAR(128));
CREATE TABLE IF NOT EXISTS assignment (
    id VARCHAR(32) NOT NULL PRIMARY KEY, name VARCHAR(128) NOT NULL UNIQUE, duedate DATETIME,
    course_id VARCHAR(128) NOT NULL REFERENCES course (id));
CREATE TABLE IF NOT EXISTS notebook (
    id VARCHAR(32) NOT NULL PRIMARY KEY, name VARCHAR(128) NOT NULL,
    assignment_id VARCHAR(32) REFERENCES assignment (id), kernelspec VARCHAR(1024),
    UNIQUE (name, assignment_id));
CREATE TABLE IF NOT EXISTS base_cell (
    id VARCHAR(32) NOT NULL PRIMARY KEY, name VARCHAR(128) NOT NULL,
    notebook_id VARCHAR(32) NOT NULL REFERENCES notebook (id), type VARCHAR(50),
    UNIQUE (name, notebook_id, type));
CREATE TABLE IF NOT EXISTS grade_cells (
    id VARCHAR(32) NOT NULL PRIMARY KEY REFERENCES base_cell (id), max_score FLOAT NOT NULL,
    cell_type VARCHAR(8) NOT NULL);
CREATE TABLE IF NOT EXISTS task_cells (
    id VARCHAR(32) NOT NULL PRIMARY KEY REFERENCES base_cell (id), max_score FLOAT NOT NULL,
    cell_type VARCHAR(8) NOT NULL);
CREATE TABLE IF NOT EXISTS solution_cells (
    id VARCHAR(32) NOT NULL PRIMARY KEY REFERENCES base_cell (id));
CREATE TABLE IF NOT EXISTS source_cell (
    id VARCHAR(32) NOT NULL PRIMARY KEY, name VARCHAR(128) NOT NULL, cell_type VARCHAR(8) NOT NULL,
    locked BOOLEAN NOT NULL, source TEXT, checksum VARCHAR(128),
    notebook_id VARCHAR(32) REFERENCES notebook (id), UNIQUE (name, notebook_id));
CREATE TABLE IF NOT EXISTS submitted_assignment (
    id VARCHAR(32) NOT NULL PRIMARY KEY, assignment_id VARCHAR(32) REFERENCES assignment (id),
    student_id VARCHAR(128) REFERENCES student (id), timestamp DATETIME, extension DATETIME,
    UNIQUE (assignment_id, student_id));
CREATE TABLE IF NOT EXISTS submitted_notebook (
    id VARCHAR(32) NOT NULL PRIMARY KEY,
    assignment_id VARCHAR(32) REFERENCES submitted_assignment (id),
    notebook_id VARCHAR(32) REFERENCES notebook (id), flagged BOOLEAN,
    late_submission_penalty FLOAT, UNIQUE (notebook_id, assignment_id));
CREATE TABLE IF NOT EXISTS grade (
    id VARCHAR(32) NOT NULL PRIMARY KEY, notebook_id VARCHAR(32) REFERENCES submitted_notebook (id),
    cell_id VARCHAR(32) REFERENCES base_cell (id), auto_score FLOAT, manual_score FLOAT,
    extra_credit FLOAT, needs_manual_grade BOOLEAN NOT NULL, UNIQUE (cell_id, notebook_id));
CREATE TABLE IF NOT EXISTS comment (
    id VARCHAR(32) NOT NULL PRIMARY KEY, notebook_id VARCHAR(32) REFERENCES submitted_notebook (id),
    cell_id VARCHAR(32) REFERENCES base_cell (id), auto_comment TEXT, manual_comment TEXT,
    UNIQUE (cell_id, notebook_id));

CREATE TABLE IF NOT EXISTS course_format (version INTEGER NOT NULL);

-- Who each student is in the LMS, and what its files need back.
CREATE TABLE IF NOT EXISTS course_identity (
    student_id TEXT PRIMARY KEY, repository TEXT, canvas_id TEXT, number TEXT, login TEXT,
    section TEXT);
CREATE TABLE IF NOT EXISTS course_canvas_column (header TEXT PRIMARY KEY, points REAL);
CREATE TABLE IF NOT EXISTS course_worksheet (
    id TEXT PRIMARY KEY, assignment TEXT, headers TEXT, participants TEXT);
-- The assignments whose due date in nbgrader's table is a copy of that in course.toml.
CREATE TABLE IF NOT EXISTS course_deadline (assignment TEXT PRIMARY KEY);

-- The digest of the source that nbgrader's tables stand for, and the tests that its solution fails.
CREATE TABLE IF NOT EXISTS course_assignment (
    name TEXT PRIMARY KEY, source TEXT, unsolved TEXT NOT NULL DEFAULT '[]',
    -- The ids that were waived when they passed to another question.
    reassigned TEXT NOT NULL DEFAULT '[]');
-- Each form in which students may have been given an assignment, with the last source behind it.
CREATE TABLE IF NOT EXISTS course_edition (
    assignment TEXT, digest TEXT, released TEXT, written TEXT, PRIMARY KEY (assignment, digest));
-- Each cell that has ever carried points or a comment. It is known by its wording, and keeps its
-- id when it is renamed or leaves the source.
CREATE TABLE IF NOT EXISTS course_cell (
    id INTEGER PRIMARY KEY, assignment TEXT NOT NULL, notebook TEXT NOT NULL, name TEXT NOT NULL,
    in_source BOOLEAN NOT NULL, kind TEXT NOT NULL DEFAULT '', words TEXT NOT NULL DEFAULT '');
-- The last grading of a piece of work. `content` and `source` are digests of its files and of the
-- assignment; `scored` counts its grades, and is 0 if the files were unreadable. `compared` sums up
-- each attempt that has been graded. `before` is the score before this grading, and `final` the
-- last final score while it may yet fall.
CREATE TABLE IF NOT EXISTS course_submission (
    id INTEGER PRIMARY KEY, content TEXT, source TEXT, conditions TEXT NOT NULL DEFAULT '{}',
    retry BOOLEAN NOT NULL DEFAULT 0, scored INTEGER NOT NULL DEFAULT 0,
    flags TEXT NOT NULL DEFAULT '[]', notes TEXT NOT NULL DEFAULT '[]', attempt INTEGER,
    compared TEXT NOT NULL DEFAULT '{}', before TEXT, final TEXT);
CREATE TABLE IF NOT EXISTS course_member (
    assignment TEXT, student_id TEXT, submission INTEGER NOT NULL REFERENCES course_submission,
    PRIMARY KEY (assignment, student_id));
-- `work` is a digest of the answer, and `commented` names the cells that hold its comments.
CREATE TABLE IF NOT EXISTS course_answer (
    submission INTEGER REFERENCES course_submission, cell INTEGER REFERENCES course_cell,
    position INTEGER, status TEXT, message TEXT, mistake TEXT, section TEXT, signature TEXT,
    answer TEXT, work TEXT, commented TEXT, PRIMARY KEY (submission, cell));
-- Every version of every mark, with what its marker saw: the answer's digest, its automatic score
-- and its maximum. Rows are only added. Formgrader records no author.
CREATE TABLE IF NOT EXISTS course_mark (
    submission INTEGER REFERENCES course_submission, cell INTEGER REFERENCES course_cell,
    version INTEGER, author TEXT, recorded TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP,
    points REAL, extra_credit REAL, comment TEXT, work TEXT, automatic REAL, out_of REAL,
    PRIMARY KEY (submission, cell, version));
-- Each flag that the instructor has settled.
CREATE TABLE IF NOT EXISTS course_decision (
    submission INTEGER REFERENCES course_submission, about TEXT, cause TEXT, keep BOOLEAN,
    recorded TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP, PRIMARY KEY (submission, about));

-- A late penalty is a share of the score, so nbgrader's copy of it follows a mark at once.
CREATE TABLE IF NOT EXISTS course_late_share (copy TEXT PRIMARY KEY, share REAL NOT NULL);
CREATE TRIGGER IF NOT EXISTS course_follow_mark AFTER UPDATE OF manual_score, extra_credit ON grade
BEGIN
    UPDATE submitted_notebook SET late_submission_penalty = coalesce(late_submission_penalty, 0)
        + (SELECT share FROM course_late_share WHERE copy = NEW.notebook_id)
        * (coalesce(NEW.manual_score, NEW.auto_score, 0) + coalesce(NEW.extra_credit, 0)
            - coalesce(OLD.manual_score, OLD.auto_score, 0) - coalesce(OLD.extra_credit, 0))
    WHERE id = NEW.notebook_id
        AND (SELECT share FROM course_late_share WHERE copy = NEW.notebook_id) > 0;
END;
