"""A project: a small repository to work in, with any editor."""

from dataclasses import replace
from pathlib import Path

from agent_drills.basics.tables import Slug
from agent_drills.errors import DrillsError
from agent_drills.exercises.challenge import views
from agent_drills.exercises.exercise import Outcome, Tab
from agent_drills.exercises.kind import Kind, Summary
from agent_drills.exercises.one_off import OneOff
from agent_drills.exercises.project import folders
from agent_drills.exercises.project.question import ProjectQuestion
from agent_drills.exercises.question import Question, Verdict
from agent_drills.grading.answers import Answer
from agent_drills.grading.challenge import Challenge
from agent_drills.grading.projects import reference_files
from agent_drills.practice import events
from agent_drills.practice.progress import Progress
from agent_drills.views.blocks import Block, Button, Span, Table, Text, View, buttons
from agent_drills.views.wording import clock
from agent_drills.workspace.calls import Setting
from agent_drills.workspace.files import Work, Workspace, is_workspace

_ABOUT = "A small repository, with its own tests, as in a take-home or a debugging round."
_AGAIN = Button(
    "Again from blank",
    "again",
    confirm="All of your work moves to a folder beside this one. The starter comes back.",
    consent="Start again",
)
_MOST_FILES = 60


class ProjectSetting(Setting):
    functions = ()

    project: Slug


class Project(OneOff):
    """It is `projects/<id>/` in a workspace, or a folder anywhere that is its own workspace."""

    kind = "project"
    call_type = ProjectSetting
    starts_on_opening = True  # The work begins with reading.
    resettable = True
    check_advice = "Check saves your files, and grades the whole folder. It shows each rule here."

    @classmethod
    def setting_in(cls, folder: Path) -> ProjectSetting | None:
        project = folders.project_in(folder)
        return ProjectSetting(name=folder.resolve().name, project=project) if project else None

    @classmethod
    def workspace_around(cls, folder: Path) -> Path:
        parent = folder.resolve().parent
        is_inside = parent.name == cls.folder_name and is_workspace(parent.parent)
        return parent.parent if is_inside else folder

    def ask(self) -> list[ProjectQuestion]:
        self.project = self.workspace.catalog[self.call.project]
        self.folder = _folder_in(self.workspace, self.name)
        return [ProjectQuestion(self.project)]

    @property
    def title(self) -> str:
        level = f", level {self._level} of {self.project.last_level}"
        return self.project.title + (level if self.project.levels else "")

    def work_in(self, folder: Path) -> Work:
        return folders.work_in(folder)

    def tabs(self, work: Work) -> list[Tab]:
        question, course = self.questions[0], self.workspace.is_handout
        hints = views.hints(self.project, self.sitting.round, self._level, course)
        files = [Text(Span(name, opens=name)) for name in list(work.cell_ids)[:_MOST_FILES]]
        past = views.history_table(self.project, self.sitting.round.attempts)
        history = Table(past.columns[:-1], [row[:-1] for row in past.rows[::-1]], layout="list")
        return [
            *super().tabs(work),
            Tab("files", "Files", files, question=question),
            Tab("hints", "Hints", hints, question=question),
            Tab(
                "history",
                "History",
                [buttons(None if course else _AGAIN), history],
                question=question,
            ),
        ]

    def counts(self, question: Question, answer: Answer) -> bool:
        return answer.started

    def check(self, question: Question, answer: Answer, work: Work) -> Verdict:
        verdict = super().check(question, answer, work)
        if verdict.result.status != "passed" or self.workspace.is_handout:
            return verdict
        advice = f"For the reference and the debrief: drills solution {self.project.id} --debrief"
        return replace(verdict, view=[*verdict.view, Text(Span("", in_terminal=advice))])

    def after_verdict(self) -> View:
        is_offered = self.state == "passed" and not self.workspace.is_handout
        return [buttons(views.reveal_button(self.sitting.round))] if is_offered else []

    def act(self, action: str, value: str, work: Work) -> Outcome:
        match action:
            case "hint" if value == views.next_hint(self.sitting.round, self._level):
                self.open_hint()
            case "reveal" | "again" if self.workspace.is_handout:
                raise DrillsError("A course's project does not offer this.")
            case "reveal":
                self.sitting.add(events.Revealed())
                mine = dict(work.submission_for(self.project).files)
                both = {"Your changes": mine, "The reference's": reference_files(self.project)}
                sides = {name: folders.diff(self.project, files) for name, files in both.items()}
                return views.comparison(sides, self.project.debrief, "diff")
            case "again":
                said = self.again()
                self.sitting.start_clock()
                return said
        return None

    def open_hint(self) -> tuple[int, tuple[str, ...]]:
        return views.open_hint(self.sitting, self.project, self._level)

    def again(self) -> str:
        kept = folders.keep_work(self.folder)
        folders.write_starter(self.folder, self.project)
        self.sitting.begin_again()
        return f"The starter is back. Your work is in {kept.name}, beside this folder."

    @property
    def _level(self) -> int:
        return self.level(self.questions[0])


def set_project(workspace: Workspace, project: Challenge, folder: Path | None = None) -> Path:
    """Gives its folder. One that is there already is left as it is."""
    if not project.is_project:
        known = ", ".join(one.id for one in workspace.catalog.projects)
        raise DrillsError(f"{project.id} is no project. There are: {known}.")
    folder = folder or _folder_in(workspace, project.id)
    if folders.project_in(folder) != project.id:
        if folder.exists() and any(not path.name.startswith(".") for path in folder.iterdir()):
            raise DrillsError(f"{folder} holds other files. Name a new folder, or a workspace.")
        folders.write_starter(folder, project)
    return folder


class Projects(Kind):
    exercise = Project

    def summary(self, workspace: Workspace, progress: Progress) -> Summary:
        settings = [ProjectSetting(name=p.id, project=p.id) for p in workspace.catalog.projects]
        if alone := Project.setting_in(workspace.folder):
            settings = [alone]
        projects = [Project(workspace, setting) for setting in settings]
        passed = [one for one in projects if _has_passed(one)]
        following = next((one for one in projects if one not in passed), None)
        body: list[Block] = [Text(_ABOUT), *(block for one in projects for block in _entry(one))]
        begun = any(one.folder.exists() for one in projects)
        return Summary(
            line=f"Projects: {len(passed)} of {len(projects)} passed." if begun else "",
            step=Button("Project", "project.set", following.project.id) if following else None,
            tab=Tab("projects", "Projects", body) if projects else None,
            json={
                "projects": [{"id": one.project.id, "passed": one in passed} for one in projects]
            },
            done=len(passed),
        )

    def act(self, workspace: Workspace, action: str, value: str) -> Outcome:
        return set_project(workspace, workspace.catalog[value]) / "README.md"

    def hand_out(self, workspace: Workspace, assigned: Challenge, student: str) -> None:
        if assigned.is_project:
            set_project(workspace, assigned)

    def folder_for(self, workspace: Workspace, challenge: Challenge) -> Path | None:
        return _folder_in(workspace, challenge.id) if challenge.is_project else None


KIND = Projects()


def _folder_in(workspace: Workspace, name: str) -> Path:
    own = workspace.folder
    return own if folders.project_in(own) else own / Project.folder_name / name


def _has_passed(project: Project) -> bool:
    rounds = project.sitting.store.record.rounds.values()
    return any(one.passed for one in rounds if one.subject == project.name)


def _entry(one: Project) -> list[Block]:
    project, is_begun = one.project, one.folder.exists()
    state = Span(f" par {clock(project.par_minutes * 60)}", tone="quiet")
    if _has_passed(one):
        state = Span(" ✓ passed", tone="passed")
    verb = "Open" if is_begun else "Begin"
    begin = Button(verb, "project.set", project.id, name=f"{verb} {project.title}")
    heading = buttons(begin, Span(project.title, tone="strong"), state)
    return [heading, Text(Span(project.summary, markdown=True), "quiet")]
