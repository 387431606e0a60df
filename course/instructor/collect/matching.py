"""Finds the student that a parcel is from, and never chooses between two."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from os.path import commonprefix

from course.instructor.collect.parcel import Channel, Sender
from course.instructor.roster.classlist import Participant
from course.instructor.roster.student import Student, fold, index, squash


@dataclass
class Matches:
    students: dict[Sender, str] = field(default_factory=dict)
    unmatched: list[Sender] = field(default_factory=list)
    # The students that each sender could be.
    ambiguous: dict[Sender, list[str]] = field(default_factory=dict)


class Matcher:
    def __init__(
        self, students: list[Student], participants: dict[str, Participant], titles: list[str]
    ) -> None:
        """`titles` are the words for the assignment that a file's name may hold besides an id."""
        self.by_id = index(students, lambda each: {each.id})
        self.by_folded_id = index(students, lambda each: {fold(each.id)})
        self.by_alias = index(students, Student.aliases)
        self.by_mailbox = index(students, Student.mailbox)
        self.by_canvas_id = index(students, lambda each: {each.canvas_id})
        self.by_name = index(students, Student.spellings)
        self.participants = participants
        title = "|".join(re.escape(each) for each in sorted(titles, key=len, reverse=True))
        self.title = re.compile(rf"^(?:{title})[-_ .]+|[-_ .]+(?:{title})$", re.IGNORECASE)

    def match(self, senders: list[Sender]) -> Matches:
        matches = Matches()
        claims = defaultdict(list)
        title_length = len(commonprefix([sender.key for sender in senders]))
        for sender in dict.fromkeys(senders):
            found, certain = self._candidates(sender, title_length)
            ids = sorted({student.id for student in found})
            if len(ids) == 1:
                claims[ids[0]].append((sender, certain))
            elif ids:
                matches.ambiguous[sender] = ids
            else:
                matches.unmatched.append(sender)
        for student, claimants in claims.items():
            sure = [sender for sender, certain in claimants if certain]
            for sender, _ in claimants:
                if len(claimants) == 1 or sure == [sender]:
                    matches.students[sender] = student
                else:
                    matches.ambiguous[sender] = [student]
        return matches

    def _candidates(self, sender: Sender, title_length: int) -> tuple[list[Student], bool]:
        """The students that a sender could be, and whether more than a name says so."""
        named = self.by_name.get(squash(sender.name), [])
        if sender.channel is Channel.CANVAS:
            if found := self.by_canvas_id.get(sender.key):
                return found, True
            named = [student for student in named if not student.canvas_id]
            found = [each for each in self.by_id.get(sender.key, []) if not each.canvas_id]
            if found and (not named or found[0] in named):
                # A roster's number may equal a Canvas id by chance, so the name must not differ.
                return (found, True) if named or not found[0].name else ([], False)
            return found + named, False
        if sender.channel is Channel.MOODLE:
            if participant := self.participants.get(sender.key):
                return self.by_id.get(participant.student, []), True
            return named, False
        if sender.channel is Channel.BLACKBOARD:
            # Both the title and the username may hold underscores. All names share the title.
            cuts = [at.end() for at in re.finditer("_", sender.key)]
            tails = [sender.key[cut:] for cut in cuts if cut <= title_length]
            return [student for tail in tails for student in self._known_as(tail)], True
        bare = self.title.sub("", sender.key)
        if found := self._known_as(sender.key) or self._known_as(bare):
            return found, True
        return self.by_name.get(squash(bare), []), False

    def _known_as(self, key: str) -> list[Student]:
        found = self.by_id.get(key) or self.by_folded_id.get(fold(key))
        return found or self.by_alias.get(fold(key)) or self.by_mailbox.get(fold(key), [])
