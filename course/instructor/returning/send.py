"""`course send`: who is due a page, and the mailing of each exactly once."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from email.headerregistry import Address
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import formatdate, make_msgid

from course.errors import CourseError
from course.instructor.config.mail import one_line, split_address
from course.instructor.gradebook.database import connect
from course.instructor.gradebook.records import Standing, StudentResult
from course.instructor.gradebook.returns import Mailing, Returns
from course.instructor.gradebook.roster import Roster
from course.instructor.gradebook.students import refuse_unenrolled
from course.instructor.report.feedback import Feedback
from course.instructor.returning.post import Post, Refused

# After this many answers in a row of "try later", the server is limiting us or is unwell.
_MOST_DEFERRALS = 3
# Not every server takes 8-bit text.
_POLICY = SMTP.clone(cte_type="7bit")


@dataclass
class Letter:
    result: StudentResult
    mailing: Mailing
    # Why the student gets another, if they have had one.
    why_again: str = ""


@dataclass
class Outbox:
    letters: list[Letter] = field(default_factory=list)
    already_sent: list[str] = field(default_factory=list)
    # Their page left, and the server's answer never came.
    unconfirmed: list[str] = field(default_factory=list)
    # Why each student has no page to get, or no address to get it at.
    left_out: dict[str, str] = field(default_factory=dict)
    # What `send` has done so far.
    sent: list[str] = field(default_factory=list)
    refused: dict[str, str] = field(default_factory=dict)


def plan(
    feedback: Feedback, only: Collection[str] = (), again: bool = False, final: bool = False
) -> Outbox:
    """`only` limits it to some students, whom `again` sends a page that they have had."""
    ids = [each.student for each in feedback.everyone if not each.has_left]
    refuse_unenrolled(only, ids)
    if again and not only:
        raise CourseError("--again needs --student ID, so that no whole class gets a page twice.")
    feedback.require_pages()
    with connect(feedback.folder, writing=False) as db:
        typed = {each.id: each.email for each in Roster(db).students()}
        earlier = Returns(db, feedback.name).mailings()
    addresses, problems = _addresses({student: typed.get(student, "") for student in ids})

    chosen = set(only or ids)
    outbox = Outbox(left_out={x: why for x, why in feedback.left_out.items() if x in chosen})
    for result in (each for each in feedback.results if each.student in chosen):
        student = result.student
        if student in problems:
            outbox.left_out[student] = problems[student]
        elif final and result.standing is not Standing.GRADED:
            outbox.left_out[student] = "The score is not final"
        else:
            mailing, last = (
                Mailing(addresses[student], *feedback.digests(result)),
                earlier.get(student),
            )
            why = (_news(last, mailing) or "again" * again) if last else ""
            if why or not last:
                outbox.letters.append(Letter(result, mailing, why))
            else:
                (outbox.already_sent if last.confirmed else outbox.unconfirmed).append(student)
    return outbox


def _addresses(typed: dict[str, str]) -> tuple[dict[str, str], dict[str, str]]:
    """By student: an address, or else why theirs cannot be used."""
    addresses, problems = {}, {}
    for student, text in typed.items():
        try:
            addresses[student] = split_address(text)[1]
        except ValueError:
            problem = "The roster's address is not one valid address"
            problems[student] = problem if text.strip() else "The roster has no address"
    uses = Counter(address.casefold() for address in addresses.values())
    for student, address in addresses.items():
        if uses[address.casefold()] > 1:
            problems[student] = f"The roster gives {address} to more than one student"
    return addresses, problems


def _news(last: Mailing, now: Mailing) -> str:
    if last.address.casefold() != now.address.casefold():
        return "new address"
    if last.page != now.page:
        return "changed"
    return "with solutions" if now.solutions not in ("", last.solutions) else ""


def send_each(feedback: Feedback, outbox: Outbox, post: Post) -> Iterator[Letter]:
    """Each page is on record before it leaves, so that no crash can lead to a second copy."""
    deferrals = 0
    for letter in outbox.letters:
        student = letter.result.student
        try:
            _send_one(feedback, letter, post, outbox)
            outbox.sent.append(student)
            deferrals = 0
        except Refused as refusal:
            outbox.refused[student] = str(refusal)
            deferrals = deferrals + 1 if refusal.code < 500 else 0
            if deferrals == _MOST_DEFERRALS:
                raise CourseError(f"The server asks to try later: {refusal}.") from None
        yield letter


def _send_one(feedback: Feedback, letter: Letter, post: Post, outbox: Outbox) -> None:
    student, message = letter.result.student, _message(feedback, letter, post)
    post.address(letter.mailing.address)
    with connect(feedback.folder) as db:
        number = Returns(db, feedback.name).begin_mailing(student, letter.mailing)

    def note_answer(was_taken: bool) -> None:
        with connect(feedback.folder) as db:
            Returns(db, feedback.name).end_mailing(number, was_taken)
        outbox.unconfirmed.pop()

    outbox.unconfirmed.append(student)
    try:
        post.deliver(message)
    except Refused:
        note_answer(was_taken=False)
        raise
    note_answer(was_taken=True)


def _message(feedback: Feedback, letter: Letter, post: Post) -> bytes:
    """No text of a student's goes in a header but the address, which has been checked."""
    result, page = letter.result, feedback.page(letter.result)
    title, name = one_line(feedback.folder.settings.title), one_line(feedback.name)
    subject = f"{'Updated feedback' if letter.why_again == 'changed' else 'Feedback'} on {name}"
    subject += ", with solutions" * bool(letter.mailing.solutions)
    paragraphs = [
        f"Dear {one_line(result.name or result.student)},",
        f"Your feedback on {name} is attached. Save the file and open it in a web browser.",
        "It replaces the page that you were sent before." * (letter.why_again == "changed"),
        *(f"{notice.title}. {notice.text}" for notice in page.notices),
    ]
    sender_name, _ = split_address(post.settings.sender)
    message = EmailMessage(_POLICY)
    message["From"] = Address(sender_name, addr_spec=post.sender)
    message["To"] = Address(addr_spec=letter.mailing.address)
    message["Subject"] = f"{title}: {subject}" if title else subject
    message["Date"] = formatdate(localtime=True)
    message["Message-ID"] = make_msgid(domain=post.sender.rpartition("@")[2])
    # Out-of-office replies are not sent to such a message.
    message["Auto-Submitted"] = "auto-generated"
    message.set_content("\n\n".join(filter(None, paragraphs)))
    message.add_attachment(
        page.html(),
        maintype="text",
        subtype="html",
        filename=f"{name}-feedback.html",
        params={"charset": "utf-8"},
    )
    return message.as_bytes()
