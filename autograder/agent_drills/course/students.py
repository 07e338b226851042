"""Works out, from what an assignment holds, what counts for each student."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction

from agent_drills.course.adjustments import Adjustment
from agent_drills.course.attempts import Attempt, Files, Work, choose, files_in
from agent_drills.course.keeping.holdings import Holdings, Options
from agent_drills.course.keeping.readings import Readings
from agent_drills.course.lateness import Clock
from agent_drills.course.marks import Scheme, Standing
from agent_drills.course.owners import Team, teams_of
from agent_drills.course.people import Person, in_natural_order
from agent_drills.course.rounding import share_met


@dataclass(frozen=True, slots=True)
class Member:
    """One of the class, before it is known which challenges the total is over."""

    person: Person
    team: Team
    work: Work
    adjustment: Adjustment
    carried: Standing | None
    """What they had in a `standings.json`."""

    def standing(self, options: Options, counted: Collection[str]) -> Standing:
        """By the files that are here."""
        results = {c: choice.result for c, choice in self.work.choices.items() if c in counted}
        shares = {c: share_met(results.get(c), options.stretch) for c in counted}
        passed = (result for result in results.values() if result.status == "passed")
        stretch_met = sum(rule.met for result in passed for rule in result.stretch)
        stretch_rules = sum(options.stretch_rules.get(challenge, 0) for challenge in counted)
        handed_in = bool(self.team.hand_in)
        is_known = not self.work.ungraded and (handed_in or not self.team.doubt)
        stretch_share = Fraction(stretch_met, stretch_rules or 1)
        return Standing(self.person, shares, stretch_share, handed_in, self.work.time, is_known)

    def carried_standing(self, options: Options, scheme: Scheme) -> Standing | None:
        """What was carried over, if it counts: it does until files that are here do as well."""
        if self.carried is None or not (self.carried.handed_in or not self.carried.is_known):
            return None
        challenges = scheme.assignment.challenges
        carried = replace(self.carried, person=self.person)
        if carried.shares.keys() != challenges.keys():
            carried = replace(carried, shares=dict.fromkeys(challenges, Fraction()), is_known=False)
        if not self.team.hand_in:
            return carried
        now = self.standing(options, challenges)
        if not (carried.is_known and now.is_known):
            return None
        before, after = (scheme.mark(s, self.adjustment).after_penalty for s in (carried, now))
        return carried if before > after else None


def members_of(
    held: Holdings, readings: Readings, scheme: Scheme | None
) -> tuple[list[Member], list[str]]:
    """Everyone in the downloads, on the roster or carried over, and warnings on the adjustments."""
    teams = teams_of(held.together, held.roster, scheme.adjustments if scheme else None)
    carried = {standing.person.id: standing for standing in held.carried.students if scheme}
    teams = _with_carried_people(teams, carried, has_roster=bool(held.roster))
    people = [person for team in teams for person in team.members]
    adjusted, warnings = scheme.adjusted(people) if scheme else ({}, [])
    clock = Clock(held, scheme)
    members = []
    for team in teams:
        files = Files()
        if team.hand_in:
            needs_answers = not scheme or bool(scheme.assignment.challenges)
            files = files_in(team.hand_in, readings, clock.time_of, needs_answers)
        work = choose(files)
        for person in team.members:
            adjustment = adjusted.get(person.id, Adjustment())
            member = Member(person, team, work, adjustment, carried.get(person.id))
            members.append(_best_after_penalty(member, held.options, scheme) if scheme else member)
    return sorted(members, key=lambda member: in_natural_order(member.person.id)), warnings


def _with_carried_people(
    teams: list[Team], carried: Mapping[str, Standing], has_roster: bool
) -> list[Team]:
    """Without a roster, they are as the roster of that time had them."""

    def as_known(person: Person) -> Person:
        if has_roster or person.id not in carried:
            return person
        before = carried[person.id].person
        return replace(before, group=person.group or before.group)

    known = []
    for team in teams:
        before = carried.get(team.members[0].id)
        doubt = "" if before and before.handed_in and not team.hand_in else team.doubt
        known.append(replace(team, members=list(map(as_known, team.members)), doubt=doubt))
    present = {person.id for team in teams for person in team.members}
    others = (s for student, s in carried.items() if student not in present)
    return known + [Team([s.person]) for s in others if s.handed_in or not has_roster]


def _best_after_penalty(member: Member, options: Options, scheme: Scheme) -> Member:
    """The penalty is on all of the work, so each day on which some came is tried as the last."""

    def days_late(attempt: Attempt) -> int:
        return scheme.days_late(attempt.label.time, member.person, member.adjustment) or 0

    def until(last: int) -> Member:
        return replace(member, work=choose(files, lambda attempt: days_late(attempt) <= last))

    def merit(one: Member) -> tuple[Fraction, int]:
        standing = one.standing(options, scheme.assignment.challenges)
        return scheme.mark(standing, member.adjustment).after_penalty, len(one.work.started)

    files = member.work.files
    days = {days_late(a) for some in files.attempts.values() for a in some if a.found.started}
    return max(map(until, sorted(days)), key=merit) if len(days) > 1 else member
