"""Starts a run, or carries one on from its last checkpoint, in whichever process asks."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.checkpoint.sqlite import SqliteSaver

from agent_drills.agents.errors import RunInterrupted
from agent_drills.agents.parts import Parts
from agent_drills.agents.research.environment import without_langsmith
from agent_drills.agents.research.equipment import Equipment, equip
from agent_drills.agents.research.grants import may_use_the_web
from agent_drills.agents.research.graph import FIRST_STATE, EveryStepFailed, build_graph
from agent_drills.agents.research.nodes.context import RunContext, storable
from agent_drills.agents.research.nodes.planner import MAX_REPLANS, MAX_STEPS
from agent_drills.agents.research.nodes.publisher import publish
from agent_drills.agents.research.storage import runs
from agent_drills.agents.research.storage.home import Home, connect
from agent_drills.agents.research.storage.runs import ResearchRun
from agent_drills.agents.research.storage.trace import Trace
from agent_drills.agents.screen import Activity, Screen
from agent_drills.agents.settings import Settings
from agent_drills.errors import DrillsError
from agent_drills_solutions.c15_approval_graph import decide_run

# Enough for every plan to be one chain of steps, each followed by a check, and the other nodes.
_MAX_SUPERSTEPS = (1 + MAX_REPLANS) * (2 + 2 * MAX_STEPS) + 20
# LangGraph saves a finished step on the pool that runs the steps. With no thread to spare, the
# save would wait for a slow step, and a kill meanwhile would lose it.
_THREADS = 2 * MAX_STEPS


@dataclass(frozen=True)
class Researcher:
    home: Home
    parts: Parts = field(default_factory=Parts)
    screen: Screen = field(default_factory=Screen)
    equip: Callable[[Settings, Path, Parts, Screen], Equipment] = equip

    def start(self, question: str, settings: Settings) -> ResearchRun:
        """Research `question` up to the approval."""
        equipment = self._equip(question, settings)
        run = runs.create(self.home, question, settings)
        self.screen.tell(Activity("run", run.id))
        return self._advance(run.id, lambda: equipment)

    def resume(self, run_id: str) -> ResearchRun:
        """Carry on a run that was killed or that failed. Any other is returned as it is."""
        run = runs.get(self.home, run_id)
        equipment = cache(lambda: self._equip(run.question, run.settings))
        if run.request is None:
            equipment()
        return self._advance(run_id, equipment)

    def decide(self, run_id: str, approved: bool, actor: str) -> ResearchRun:
        """Record the decision, then act on it. To repeat it only finishes what is unfinished."""
        if not runs.decide(self.home, run_id, approved, actor):
            self.screen.tell(
                Activity("approval", f"already {runs.decision(runs.get(self.home, run_id))}")
            )
        return self.resume(run_id)

    def _equip(self, question: str, settings: Settings) -> Equipment:
        if settings.expects_the_web(question) and not may_use_the_web(self.home, settings):
            self.screen.warn(
                "The web is off, since the model reads your documents or this scope's memory of "
                "them. To allow it, start the run with --web, or in a notebook with web=True."
            )
        return self.equip(settings, self.home.folder, self.parts, self.screen)

    def _advance(self, run_id: str, equipment: Callable[[], Equipment]) -> ResearchRun:
        home = self.home
        if home.is_locked(run_id):
            self.screen.tell(Activity("run", "waiting for another process that is working on it"))
        with home.lock(run_id):
            run = runs.get(home, run_id)
            if run.status in ("done", "waiting_approval"):
                return run
            runs.set_status(home, run_id, "running")
            trace = Trace(home, run_id)
            context = RunContext(home, run, self.parts, trace, self.screen.tell, equipment)
            try:
                with self.parts.blame():
                    self._drive_until_interrupted(context)
            except Exception as error:
                cause = "" if isinstance(error, DrillsError) else f"{type(error).__name__}: "
                runs.set_status(home, run_id, "failed", storable(f"{cause}{error}"))
            return runs.get(home, run_id)

    def _drive_until_interrupted(self, context: RunContext) -> None:
        """Interrupted itself, LangGraph would wait for each step's model, perhaps for minutes."""
        with ThreadPoolExecutor(1) as pool:
            try:
                driving = pool.submit(self._drive, context)
                while not wait([driving], timeout=0.1).done:
                    pass  # Waking often lets Python see the signal.
                driving.result()
            except KeyboardInterrupt:
                context.stop.set()
                raise RunInterrupted(context.run.id) from None

    def _drive(self, context: RunContext) -> None:
        run = context.run
        config = RunnableConfig(
            configurable={"thread_id": run.id},
            recursion_limit=_MAX_SUPERSTEPS,
            max_concurrency=_THREADS,
        )
        with without_langsmith(), closing(connect(self.home.folder)) as connection:
            # The state is plain data, so reading it need never import anything.
            saver = SqliteSaver(connection, serde=JsonPlusSerializer(allowed_msgpack_modules=None))
            graph = build_graph(context, saver)
            try:
                # "sync" stores each checkpoint before the next node starts; the default may lag.
                graph.invoke(None if saver.get(config) else FIRST_STATE, config, durability="sync")
            except EveryStepFailed:
                saver.delete_thread(run.id)  # It holds only failures, so a resume starts afresh.
                raise
            if run.approved is None:
                runs.await_decision(self.home, run.id)
                return
            self.parts.pick(decide_run)(graph, run.id, run.approved, str(run.decided_by))
        if run.approved:
            # Done already, unless a learner has rewritten their graph since this run paused in it.
            publish(self.home, run.id)
        runs.set_status(self.home, run.id, "done")
