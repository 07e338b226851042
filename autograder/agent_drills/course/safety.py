"""A class is graded only on a machine that has just been seen to confine an answer."""

from agent_drills.errors import DrillsError
from agent_drills.grading.grader import Grader


def refuse_an_unconfined_machine(grader: Grader) -> None:
    if escapes := grader.escapes():
        raise DrillsError(
            f"Nothing was graded, because on this machine a student's code can: "
            f"{'; '.join(escapes)}.\n"
            "Grade on Linux 5.13 or newer, with Landlock enabled and libseccomp2 installed: on "
            "Windows in WSL2, and on a Mac in a virtual machine. If you trust all of this work, "
            "add --unconfined."
        )
