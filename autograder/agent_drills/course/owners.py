"""Tells whose work each hand-in is: one student's or a group's, or that its owner is in doubt."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce

from agent_drills.course.adjustments import Adjustments
from agent_drills.course.downloads.download import Download, HandIn
from agent_drills.course.downloads.roster import Roster, read_roster
from agent_drills.course.downloads.sites import CANVAS, CANVAS_QUIZ, MOODLE
from agent_drills.course.downloads.spreadsheet import Sheet, loose_id, tidy_id
from agent_drills.course.people import Person, are_strangers, name_key, name_words


@dataclass(frozen=True)
class Team:
    """Those who share a hand-in. Most teams are one student."""

    members: Sequence[Person]
    hand_in: HandIn | None = None
    doubt: str = ""
    """Why no grade may be uploaded for them."""
    shares_a_grade: bool = False
    """Canvas may give a grade that is uploaded for one of them to all of their group."""


def roster_for(download: Download, sheet: Sheet, column: str | None) -> Roster:
    names = {hand_in.student: hand_in.name for hand_in in download.hand_ins}
    if CANVAS_QUIZ in download.layouts:  # A name's last digits run into the id.
        ids = [*names, *(s[cut:] for s in names for cut in (1, 2, 3) if s[cut:].isdigit())]
        names = {s: names.get(s, "") for s in ids if not s.startswith("0")} or names
    return read_roster(sheet, names, column, names.values() if download.site == MOODLE else ())


def teams_of(
    download: Download,
    roster: Roster | None = None,
    adjustments: Adjustments | None = None,
) -> list[Team]:
    """Everyone in the download or on the roster is in exactly one team."""
    if roster:
        teams = _by_the_roster(download, roster)
    else:
        teams = [Team([Person(h.student, h.name)], h) for h in download.hand_ins]
    if adjustments:
        teams = _grouped(teams, adjustments, add_members=roster is None)
    return _with_absentees_in_doubt(teams, download) if roster else teams


def _by_the_roster(download: Download, roster: Roster) -> list[Team]:
    people = roster.people
    groups: dict[str, list[Person]] = defaultdict(list)
    for member in people.values():
        if member.group:
            groups[name_key(member.group)].append(member)
    claims: dict[tuple[str, ...], list[HandIn]] = defaultdict(list)
    teams = []
    for hand_in in download.hand_ins:
        owners = groups.get(name_key(hand_in.name)) if download.site == MOODLE else None
        person = _listed(roster.renamed.get(hand_in.student, hand_in.student), download, people)
        if owners and len({owner.group for owner in owners}) > 1:
            teams.append(_unowned(hand_in, people, "Two groups have this name."))
        elif owners:
            claims[tuple(owner.id for owner in owners)].append(hand_in)
        elif person is None:
            teams.append(_unowned(hand_in, people, "This student is not on the roster."))
        elif download.site == MOODLE and not _bears_the_name(hand_in, person):
            doubt = f"The files are named for {hand_in.name}, but this number is {person.name}'s."
            teams.append(_unowned(hand_in, people, doubt))
        else:
            claims[(person.id,)].append(hand_in)
    owned: set[str] = set()
    for ids, hand_ins in claims.items():
        is_disputed = download.site == MOODLE and len(hand_ins) > 1
        if is_disputed or not owned.isdisjoint(ids):
            doubt = "Other files seem to be from the same people."
            teams += (_unowned(hand_in, people, doubt) for hand_in in hand_ins)
            continue
        owned.update(ids)
        hand_in = reduce(HandIn.joined_with, hand_ins)
        members = [replace(people[s], name=people[s].name or hand_in.name) for s in ids]
        if hand_in.student in roster.renamed:  # Adjustments, and the term, may use either id.
            members = [replace(one, aliases=(*one.aliases, hand_in.student)) for one in members]
        teams.append(Team(members, hand_in))
    return teams + [Team([person]) for person in people.values() if person.id not in owned]


def _listed(student: str, download: Download, people: Mapping[str, Person]) -> Person | None:
    if CANVAS_QUIZ in download.layouts:
        for cut in (3, 2, 1):
            person = people.get(student[cut:])
            if person and name_key(person.name).endswith(student[:cut]):
                return person
    return people.get(student)


def _bears_the_name(hand_in: HandIn, person: Person) -> bool:
    """Moodle puts a group's number where a student's would be, so the name must fit as well."""
    on_files = set(name_words(hand_in.name))
    if any(name_key(f"{hand_in.name}{person.id}") == name_key(a) for a in person.aliases):
        return True  # With anonymous marking, the files are named "Participant".
    if person.group:  # Before version 4.1, each member had a folder named "Group-Full name".
        return on_files.issuperset(name_words(person.name))
    return not are_strangers(hand_in.name, person.name)


def _unowned(hand_in: HandIn, people: Mapping[str, Person], doubt: str) -> Team:
    """It is graded under an id that is not on the roster. No feedback goes back for it."""
    student = f"{hand_in.name}_{hand_in.student}" if hand_in.student in people else hand_in.student
    prefixes = {} if hand_in.student in people else hand_in.reply_prefixes
    hand_in = replace(hand_in, student=student, reply_prefixes=prefixes)
    return Team([Person(student, hand_in.name)], hand_in, doubt)


def _grouped(teams: list[Team], adjustments: Adjustments, add_members: bool) -> list[Team]:
    """Those who have the same `group` in `adjustments.csv` pool their files."""
    by_student, unmatched = adjustments.matched(p for team in teams for p in team.members)
    groups: dict[str, list[Team]] = defaultdict(list)
    ungrouped = []
    for team in teams:
        staying = []
        for person in team.members:
            group = by_student[person.id].group if person.id in by_student else ""
            if group and name_key(group) != name_key(person.group):
                member = replace(team, members=[replace(person, group=group)])
                groups[name_key(group)].append(member)
            else:
                staying.append(person)
        ungrouped += [replace(team, members=staying)] * bool(staying)
    # Without a roster, a member who handed in nothing is known only from this file.
    for row in {loose_id(row.student): row for row in unmatched}.values() if add_members else ():
        if row.student and name_key(row.adjustment.group) in groups:
            person = Person(tidy_id(row.student), group=row.adjustment.group)
            groups[name_key(person.group)].append(Team([person]))
    return [*ungrouped, *(team for group in groups.values() for team in _pooled(group))]


def _pooled(teams: list[Team]) -> Iterator[Team]:
    hand_ins = {team.hand_in.student: team.hand_in for team in teams if team.hand_in}
    if not hand_ins:
        yield from teams
        return
    members = [person for team in teams for person in team.members]
    yield Team(members, reduce(HandIn.joined_with, hand_ins.values()))


def _with_absentees_in_doubt(teams: list[Team], download: Download) -> list[Team]:
    """A student gets 0 for handing in nothing only if no work in the download could be theirs."""
    unowned = [team.members[0].id for team in teams if team.doubt]
    # Canvas's ids are sure, and it names a group's files for an active member if there is one.
    # So such a student has left the course.
    if CANVAS in download.layouts:
        unowned = [student for student in unowned if not student.isdigit()]
    unowned += download.strays
    groups = list(filter(_named_for_a_group, teams)) if CANVAS in download.layouts else []
    unnamed = [team.hand_in.name for team in groups if team.hand_in and not team.members[0].group]

    def doubt_about(person: Person) -> str:
        if person.handed_in:
            return "By the roster they handed in, but no files in the download are surely theirs."
        if unowned:
            return f"No work was found, but {unowned[0]} has no owner, and may be theirs."
        if unnamed:
            return (
                f"No work was found, but they may be in the group {unnamed[0]}, whose members "
                "Canvas does not give. Name them in the column `group` of adjustments.csv."
            )
        return ""

    return [
        replace(team, shares_a_grade=bool(groups) and _named_for_a_group(team))
        if team.hand_in
        else replace(team, doubt=doubt_about(team.members[0]), shares_a_grade=bool(groups))
        for team in teams
    ]


def _named_for_a_group(team: Team) -> bool:
    """Canvas names files by the student's whole name, run together, or else by their group's."""
    if team.doubt or not (team.hand_in and team.hand_in.name):
        return False
    letters = sorted(name_key(team.hand_in.name))  # A list may have the words in another order.
    return all(sorted(name_key(member.name)) != letters for member in team.members)
