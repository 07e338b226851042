"""Checks for coding-agent. Each uses only the signatures of its own level and earlier ones."""

import json
import os
from contextlib import chdir, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import pytest

from agent_drills.checking import call, expect, expect_raises, forget_calls, rule, trace

from .processes import scripted_processes
from .stand_ins import TASK, Model, Repository, reply, result_of, run, text_of, theirs, tool, use

USER = {"role": "user", "content": TASK}
SYSTEM = {"role": "system", "content": "Be brief."}
FILE_TOOLS = ["edit_file", "list_files", "read_file", "write_file"]
COMPARE = "cmp got.txt want.txt"


@pytest.fixture
def repo():
    """It comes before `answer`, so that the stand-ins are there when the package is imported."""
    with TemporaryDirectory() as base, scripted_processes() as processes:
        yield Repository(Path(base).resolve(), processes)


def echo(ran=None):
    """A tool that gives back its `text`, and adds it to `ran`."""

    def run(text):
        if ran is not None:
            ran.append(text)
        return text

    return tool("echo", run)


def put(path, content):
    return use("write_file", path=path, content=content)


def raising(error):
    def broken(*args):
        raise error

    return broken


# Level 1


@rule("one-call")
def test_request(answer):
    """The model gets the system prompt and the task, and its text comes back unchanged."""
    model = Model(" Done.\n")
    expect(run(model, system="Be brief.")).equals(" Done.\n")
    expect(model.requests, "the requests").equals([[SYSTEM, USER]])


@rule("one-call")
def test_second_run(answer):
    """With no system prompt only the task is sent, also in a second run."""
    model = Model("One.", "Two.")
    agent = call(theirs("agent", "Agent"), model)
    call(agent.run, "Say hello")
    expect(call(agent.run, TASK)).equals("Two.")
    expect(model.requests[-1], "the second request").equals([USER])


@rule("command")
def test_command(repo, answer):
    """The command sends a system prompt and the task, and prints the answer."""
    model = Model("It is mended.")
    done = repo.coder(model)
    expect(done.out, "standard output").contains("It is mended.")
    expect(done.code, "the exit code").equals(0)
    expect([m["role"] for m in model.requests[0]], "the roles sent").equals(["system", "user"])
    expect(model.requests[0][1]["content"], "the user's message").contains(TASK)


# Level 2


@rule("loop")
def test_history(answer):
    """Each reply goes back as it came, followed by the result of each of its calls."""
    ran = []
    first = reply(use("echo", text="a"), use("echo", text=""), text="Let me see.") | {"raw": [1]}
    model = Model(first, use("echo", text="a"), "Done.")
    expect(run(model, tools=[echo(ran)])).equals("Done.")
    expect(ran, "what the tool was run with").equals(["a", "", "a"])
    history = [USER]
    for said in model.replies[:2]:
        history.append(said)
        for one in said["tool_calls"]:
            history += [{"role": "tool", "tool_call_id": one["id"], "content": one["args"]["text"]}]
    for got, wanted in zip(model.requests[-1], history, strict=False):
        expect(got, "the next message of the last request").equals(wanted)
    expect(len(model.requests[-1]), "the number of messages").equals(len(history))


@rule("loop")
def test_tools_offered(answer):
    """Every request offers the tools, arguments go by name, and an empty answer is an answer."""
    model = Model(use("join", right="b", left="a"), "")
    expect(run(model, tools=[echo(), tool("join", lambda left, right: left + right)])).equals("")
    expect(model.offered, "the tools offered").equals([["echo", "join"]] * 2)
    expect(model.results, "the results").equals(["ab"])


@rule("tool-errors")
def test_errors(answer):
    """Each failed call is reported to the model, and the next one still runs."""
    calls = use("fly"), use("echo", txet="a"), use("save"), use("echo", text="fine")
    model = Model(reply(*calls), "Done.")
    run(model, tools=[echo(), tool("save", raising(RuntimeError("the disk is full")))])
    expect(len(model.results), "the number of results").equals(4)
    for result, words in zip(model.results, ("fly", "", "the disk is full"), strict=False):
        expect(result).starts_with("Error").contains(words)
    expect(model.results[3], "the last result").equals("fine")


@rule("tool-errors")
def test_not_caught(answer):
    """Ctrl-C in a tool ends the run, and so does an exception from the model."""
    with expect_raises(KeyboardInterrupt, hint="Catch Exception, and nothing wider."):
        run(Model(use("wait"), "Done."), tools=[tool("wait", raising(KeyboardInterrupt()))])
    with expect_raises(ConnectionError):
        run(Model(ConnectionError("offline"), "Done."), tools=[echo()])


@rule("step-limit")
def test_step_limit(answer):
    """An answer at the last step counts, and a model that never answers is stopped."""
    twice = reply(use("echo", text="a"), use("echo", text="b"))
    expect(run(Model(twice, twice, "Done."), tools=[echo()], max_steps=3)).equals("Done.")
    forget_calls()
    model = Model(twice)
    with expect_raises(theirs("agent", "StepLimitError")):
        run(model, tools=[echo()], max_steps=3)
    expect(len(model.requests), "the number of model calls").equals(3)


@rule("step-limit")
def test_max_steps_option(repo, answer):
    """The command stops at --max-steps, says so, and returns 1."""
    model = Model(use("fly"))
    done = repo.coder(model, "--max-steps", "2")
    expect(len(model.requests), "the number of model calls").equals(2)
    expect(done.code, "the exit code").equals(1)
    expect(done.err, "standard error").to("say why it stopped", str.strip)


# Level 3


def files(root):
    """Gives a function that uses one of the file tools, by its name."""
    tools = {one.name: one for one in call(theirs("files", "file_tools"), root)}
    flags = {name: tools[name].read_only for name in FILE_TOOLS if name in tools}
    wanted = {"edit_file": False, "list_files": True, "read_file": True, "write_file": False}
    expect(flags, "`read_only` of each tool").equals(wanted)
    for name, more in zip(FILE_TOOLS, (["new", "old"], [], [], ["content"]), strict=True):
        expect(sorted(tools[name].parameters), f"{name}'s parameters").equals([*more, "path"])
    return lambda name, path, **args: result_of(tools[name], path=str(path), **args)


def expect_refused(do, path, hint=""):
    expect(do("read_file", path)).starts_with("Error", hint).lacks("hunter2")
    expect(do("edit_file", path, old="hunter2", new="x")).starts_with("Error", hint)
    expect(do("write_file", path, content="x")).starts_with("Error", hint)


@rule("file-tools")
def test_write_read_list(repo, answer):
    """A file is written with its folders, replaced, read and listed."""
    do = files(repo.root)
    for text in ("a longer first draft", " café\r\n\n"):
        do("write_file", "src/app/a.py", content=text)
        expect(do("read_file", "src/app/a.py")).equals(text)
    repo.write("src/b c.py", "")
    expect(sorted(do("list_files", "src").splitlines()), "the lines").equals(["app/", "b c.py"])
    expect(do("read_file", "missing.py")).starts_with("Error")


@rule("file-tools")
def test_edit(repo, answer):
    """An edit changes one place, or else is refused and changes nothing."""
    do, text = files(repo.root), "x = f(1)\r\ny = 2\nz = 2\r\n"
    repo.write("a.py", text)
    for old in ("= 2", "w = 3", ""):
        expect(do("edit_file", "a.py", old=old, new="?")).starts_with("Error")
        expect(repo.read("a.py"), "the file").equals(text)
    do("edit_file", "a.py", old="f(1)", new=r"'\n'")
    hint = "Text mode changes line ends, and `old` is no pattern."
    expect(repo.read("a.py"), "the file").equals("x = '\\n'\r\ny = 2\nz = 2\r\n", hint)


@rule("confined")
def test_outside(repo, answer):
    """A path that leaves the repository is refused, even for a folder of a similar name."""
    do, secret = files(repo.root), repo.write("../repo-old/key.txt", "hunter2")
    for path in ("../repo-old/key.txt", secret.resolve(), "../made/new.txt"):
        expect_refused(do, path)
    expect(do("list_files", "..")).starts_with("Error")
    beside = sorted(path.name for path in repo.root.parent.iterdir())
    expect(beside, "the folders beside the root").equals(["repo", "repo-old"])
    expect(secret.read_text(), "the file outside").equals("hunter2")


@rule("confined")
def test_links(repo, answer):
    """A link to a folder or a file outside is refused, even if that file is not there yet."""
    do, hint = files(repo.root), "Resolve the whole path, and then see where it is."
    repo.write("../private/key.txt", "hunter2")
    if repo.link("docs", "../private") and repo.link("notes.txt", "../private/new.txt"):
        expect_refused(do, "docs/key.txt", hint)
        expect_refused(do, "notes.txt", hint)
        expect(do("list_files", "docs")).starts_with("Error", hint)


@rule("confined")
def test_inside(repo, answer):
    """Any path that ends up inside works, also when the root is given as a relative path."""
    file = repo.write("src/a..b.txt", "inside")
    with chdir(repo.root.parent):
        do = files(Path("repo"))
        for path in ("src/a..b.txt", "src/../src/a..b.txt", file):
            expect(do("read_file", path)).equals("inside")
        if repo.link("lib", "src"):
            expect(do("read_file", "lib/a..b.txt")).equals("inside")


@rule("files-wired")
def test_files_wired(repo, answer):
    """The command reads freely in --root, and writes unasked only with --yes."""
    repo.write("a.txt", "old")
    changes = put("new.txt", "fresh"), use("edit_file", path="a.txt", old="old", new="new")
    model = Model(reply(use("read_file", path="a.txt"), *changes), "Done.")
    repo.coder(model, typed="n\nn\n")
    expect(model.results[:1], "what was read").equals(["old"])
    expect([repo.read("a.txt"), repo.read("new.txt")], "the files").equals(["old", None])
    repo.coder(Model(reply(*changes), "Done."), "--yes")
    expect([repo.read("a.txt"), repo.read("new.txt")], "the files").equals(["new", "fresh"])


# Level 4


def shell(repo, command, **options):
    made = call(theirs("shell", "shell_tool"), repo.root, **options)
    expect([made.name, *made.parameters], "its name and parameters").equals(["shell", "command"])
    return result_of(made, command=command)


def expect_stopped_after(repo, seconds):
    hint = "Time passes only in `wait` and `communicate`. A living child keeps a pipe open."
    waits = [process.waited for process in repo.processes[-1:]]
    expect(waits, "the seconds waited").to(
        f"be {seconds}, or a few more", lambda waits: seconds <= waits[0] <= seconds + 10, hint
    )


@rule("shell")
def test_shell_result(repo, answer):
    """The result has the exit code and both streams, whatever is printed and however much."""
    expect(shell(repo, "pytest")).starts_with("Exit code: 2\n").contains("1 failed", "warning")
    expect(shell(repo, "cat logo.png")).starts_with("Exit code: 0\n").contains("PNG", "IEND")
    hint = "A command stops when its pipe is full, until somebody reads it."
    expect(shell(repo, "cat build.log")).starts_with("Exit code: 0\n", hint)


@rule("shell")
def test_shell_surroundings(repo, answer):
    """A command runs in a shell in the root, without the user's keyboard or keys."""
    variables = {"OPENAI_API_KEY": "made-up", "MAPS_API_KEY": "made-up", "APP_MODE": "test"}
    with patch.dict(os.environ, variables):
        shell(repo, "make && make test")
        expect(os.environ.get("OPENAI_API_KEY"), "the agent's own key").equals("made-up")
    expect(repo.commands, "the commands").equals(["make && make test"])
    [process] = repo.processes
    expect(process.in_shell, "whether a shell ran it").equals(True)
    expect(process.folder, "its folder").equals(repo.root)
    expect(process.shares_input, "whether it can read what the user types").equals(False)
    expect([name for name in variables if name in process.env], "its variables").equals(
        ["APP_MODE"]
    )


@rule("time-limit")
def test_time_limit(repo, answer):
    """A slow command may finish, and an endless one is killed with its children."""
    expect(shell(repo, "make && make test", timeout=20)).contains("all built").lacks("timed out")
    result = shell(repo, "npm start", timeout=20)
    expect_stopped_after(repo, 20)
    hint = "Give the command a process group of its own, and send SIGKILL to the group."
    expect(repo.processes[-1].has_children, "whether its children live on").equals(False, hint)
    expect(result).starts_with("Error").contains("timed out", "listening", "no config")
    shell(repo, "npm start")
    expect_stopped_after(repo, 60)


@rule("shell-wired")
def test_shell_wired(repo, answer):
    """The command runs nothing unasked. With --yes it uses --root and --timeout."""
    repo.coder(Model(use("shell", command="pytest"), "Done."), typed="n\n")
    expect(repo.commands, "the commands that ran").equals([])
    repo.coder(Model(use("shell", command="npm start"), "Done."), "--yes", "--timeout", "7")
    expect([process.folder for process in repo.processes], "where it ran").equals([repo.root])
    expect_stopped_after(repo, 7)


# Level 5


def permission(agrees, *allow):
    """Gives the hook, and the list of the questions that it asks."""
    questions = []

    def ask(question):
        questions.append(question)
        return agrees

    tools = [tool("look", str, read_only=True), tool("deploy", str), tool("shell", str)]
    hook = call(theirs("permissions", "permission_hook"), tools, trace.tool(ask), allow=allow)
    return hook, questions


@rule("hooks")
def test_before_hooks(answer):
    """The first hook with a reason stops that call, and only that one."""
    ran, seen = [], []

    def guard(call):
        return "not on Fridays" if call["args"]["text"] == "a" else None

    model = Model(reply(use("echo", text="a"), use("echo", text="b")), "Done.")
    run(model, tools=[echo(ran)], before_tool=[lambda call: None, trace.tool(guard), seen.append])
    expect(ran, "what the tool was run with").equals(["b"])
    expect(seen, "what the last hook saw").equals(model.replies[0]["tool_calls"][1:])
    expect(model.results[0]).starts_with("Error").contains("not on Fridays")


@rule("hooks")
def test_broken_hook(answer):
    """A before hook that raises stops the call."""
    ran, model = [], Model(use("echo", text="a"), "Done.")
    run(model, tools=[echo(ran)], before_tool=[raising(ValueError("no policy"))])
    expect(ran, "what the tool was run with").equals([], "A broken guard must not open the door.")
    expect(model.results[0]).starts_with("Error")


@rule("hooks")
def test_after_hooks(answer):
    """Every result, even an error, passes through the after hooks in order."""
    model = Model(reply(use("echo", text="key hunter2"), use("save"), use("fly")), "Done.")
    hooks = [
        lambda call, result: result.replace("hunter2", "***"),
        lambda call, result: f"{call['name']} gave {result.upper()}",
    ]
    run(model, tools=[echo(), tool("save", raising(OSError("hunter2")))], after_tool=hooks)
    expect(model.results[0]).equals("echo gave KEY ***")
    expect(model.results[1]).starts_with("save gave ERROR").contains("***")
    expect(model.results[2]).starts_with("fly gave ERROR")


@rule("permissions")
def test_questions(repo, answer):
    """Only a tool that is not read-only is asked about: each time, and with all its arguments."""
    deploy = use("deploy", target="staging", notes="Harmless. " * 900 + "Drops the database.")
    hook, questions = permission(True)
    expect([call(hook, one) for one in (use("look"), deploy, deploy)]).equals([None] * 3)
    expect(len(questions), "the number of questions").equals(2)
    expect(questions[0], "the question").contains("deploy", *deploy["args"].values())
    hook, _ = permission(False)
    expect(call(hook, deploy)).to("be a reason", str.strip)


@rule("permissions")
def test_allowed_commands(repo, answer):
    """A command needs no question only if its first words are allowed, and it does no more."""
    hook, _ = permission(False, "pytest", "git status")
    for command in ("pytest", "pytest -q tests/a.py", "git  status -s"):
        expect(call(hook, use("shell", command=command))).equals(None)
    others = ["pytest-evil", "git", "git push", "rm pytest", ""]
    for command in others + [f"pytest -q {mark}rm x" for mark in ";&|<>$()`\n"]:
        forget_calls()
        expect(call(hook, use("shell", command=command))).to("be a reason", str.strip)
    expect(call(hook, use("deploy", command="pytest"))).to("be a reason", str.strip)


@rule("consent")
def test_consent(repo, answer):
    """The command shows each question, and acts only on a yes."""
    calls = [
        use("shell", command=f"touch {name}")
        for name in ("n", "yes", "empty", "no", "deny", "nobody")
    ]
    text = "Harmless. " * 15 + "The end."
    typed = "y\nn\nyes\n\nno\nno way\n"
    done = repo.coder(Model(reply(put("a.txt", text), *calls), "Done."), typed=typed)
    expect(repo.read("a.txt"), "the file").equals(text)
    expect(repo.commands, "the commands that ran").equals(["touch yes"])
    expect(done.out + done.err, "what the user saw").contains(text, "touch no", "Done.")


@rule("consent")
def test_allow_option(repo, answer):
    """What --allow names runs without a question, and nothing else does."""
    model = Model(reply(*(use("shell", command=name) for name in ("ls", "rm x", "pwd"))), "Done.")
    repo.coder(model, "--allow", "ls", "--allow", "pwd")
    expect(repo.commands, "the commands that ran").equals(["ls", "pwd"])


# Level 6


def full(text, said=""):
    """A reply that calls `echo`, and that fills any context."""
    return reply(use("echo", text=text), text=said, tokens=(5000, 0))


def expect_summaries_at(model, wanted, hint=""):
    got = [number for number, tools in enumerate(model.offered, 1) if not tools]
    expect(got, "the model calls with no tools, for a summary,").equals(wanted, hint)


@rule("clip")
def test_clip(repo, answer):
    """A text that fits is kept, and a longer one keeps both ends within the limit."""
    clip, text = theirs("compaction", "clip"), " ".join(map(str, range(400)))
    expect(call(clip, text[:300], 300)).equals(text[:300])
    for long in (text[:301], text):
        got = call(clip, long, 300)
        expect(got).starts_with(long[:100]).contains("[... cut ...]", long[-100:])
        expect(len(got), "its length").to("be at most 300", lambda length: length <= 300)


@rule("clip")
def test_clip_wired(repo, answer):
    """The command clips what any tool gives to 20,000 characters."""
    repo.write("fits.txt", "x" * 20_000)
    repo.write("long.txt", "x" * 20_001)
    reads = [use("read_file", path=path) for path in ("fits.txt", "long.txt")]
    model = Model(reply(*reads, use("shell", command="cat build.log")), "Done.")
    repo.coder(model, "--yes")
    are_cut = ["[... cut ...]" in result for result in model.results]
    expect(are_cut, "whether each result was cut").equals([False, True, True])


@rule("when-to-compact")
def test_threshold(answer):
    """The last reply's tokens and its results count, and only a size over the limit compacts."""
    both = [use("echo", text="x" * 200)] * 2
    for limit, wanted in ((None, []), (1000, []), (999, [3])):
        forget_calls()
        steps = reply(*both, tokens=(600, 50)), reply(*both, tokens=(850, 50)), "Done."
        model = Model(*steps, summaries=["So far, so good."])
        run(model, tools=[echo()], context_limit=limit)
        hint = "Before the third call, the size is 850 + 50 + 400 / 4."
        expect_summaries_at(model, wanted, hint)


@rule("when-to-compact")
def test_no_step(answer):
    """A summary is no step, its own size does not count, and a new run starts from nothing."""
    summary = reply(text="So far, so good.", tokens=(6000, 10))
    last = reply(text="Done.", tokens=(5000, 0))
    model = Model(full("a"), use("echo", text="b"), last, summaries=[summary])
    options = {"tools": [echo()], "context_limit": 1000, "max_steps": 3}
    agent = call(theirs("agent", "Agent"), model, **options)
    expect([call(agent.run, TASK), call(agent.run, TASK)]).equals(["Done.", "Done."])
    expect_summaries_at(model, [2])


@rule("when-to-compact")
def test_context_limit_option(repo, answer):
    """The command compacts at --context-limit."""
    model = Model(use("list_files", path="."), "Done.", summaries=["It is empty."])
    repo.coder(model, "--context-limit", "50")
    expect_summaries_at(model, [2])


@rule("summary")
def test_two_summaries(answer):
    """A summary is made from all the work so far, and then stands in its place."""
    steps = use("echo", text="alpha"), full("bravo", said="A hunch."), full("charlie"), "Done."
    model = Model(*steps, summaries=["First summary.", "Second summary."])
    tools = [tool("echo", lambda text: text.upper())]
    run(model, system="Be brief.", tools=tools, context_limit=1000)
    expect_summaries_at(model, [3, 5])
    roles = {message["role"] for request in model.requests[2:] for message in request}
    expect(sorted(roles - {"system"}), "the other roles from the third call on").equals(["user"])
    first, resumed, second, last = map(text_of, model.requests[2:])
    work = "echo", "alpha", "ALPHA", "A hunch.", "bravo", "BRAVO"
    expect(first, "the first request for a summary").contains(TASK, *work)
    expect(resumed, "the request after it").contains(TASK, "First summary.").lacks(*work[1:])
    expect(second, "the second request for one").contains(TASK, "First summary.", "CHARLIE")
    expect(last, "the last request").contains(TASK, "Second summary.").lacks("First summary.")
    expect(model.requests[-1][0], "its first message").equals(SYSTEM)


@rule("summary")
def test_long_work(answer):
    """However long the work has been, all of it goes into the request for a summary."""
    steps = [use("echo", text=f"<step {number}>" + "x" * 2000) for number in range(15)]
    model = Model(*steps, full("last"), "Done.", summaries=["A summary."])
    run(model, tools=[echo()], context_limit=4000)
    expect_summaries_at(model, [17])
    lost = [number for number in range(15) if f"<step {number}>" not in text_of(model.requests[16])]
    expect(lost, "the steps that the request lacks").equals([])


@rule("summary")
def test_blank_summary(answer):
    """After a blank summary the conversation goes on as it was."""
    model = Model(full("alpha"), "Done.", summaries=[" \n"])
    run(model, tools=[echo()], context_limit=1000)
    expect_summaries_at(model, [2])
    result = {"role": "tool", "tool_call_id": "c10", "content": "alpha"}
    expect(model.requests[-1], "the last request").equals([USER, model.replies[0], result])


# Level 7

RELEASE = "---\nname: release\ndescription: To publish: tag --- push\n---\nTag.\n---\nname: Push.\n"
MIGRATE = "---\r\ndescription: For schemas\r\nname: migrate\r\nby:\r\n name: ops\r\n---\r\nBack up."


def two_skills(repo, folder="skills"):
    repo.write(f"{folder}/a-guide/SKILL.md", RELEASE)
    repo.write(f"{folder}/b-guide/SKILL.md", MIGRATE)
    return repo.root / folder


@rule("find-skills")
def test_front_matter(repo, answer):
    """Names and descriptions come from the front matter alone, sorted by name."""
    found = call(theirs("skills", "find_skills"), two_skills(repo))
    wanted = [("migrate", "For schemas"), ("release", "To publish: tag --- push")]
    expect([(skill.name, skill.description) for skill in found], "the skills").equals(wanted)


@rule("find-skills")
def test_broken_skills(repo, answer):
    """What is not a skill is skipped, and a missing folder has none."""
    find, fields = theirs("skills", "find_skills"), b"name: broken\ndescription: Broken\n"
    expect(call(find, repo.root / "skills")).equals([])
    repo.write("skills/late/SKILL.md", b"# Title\n" + fields + b"---\n")
    repo.write("skills/open/SKILL.md", b"---\n" + fields)
    repo.write("skills/binary/SKILL.md", b"---\n" + fields + b"\xff\n---\n")
    repo.write("skills/vague/SKILL.md", b"---\nname: vague\n---\ndescription: Too late")
    repo.write("skills/empty/SKILL.md", b"")
    repo.write("skills/notes/README.md", b"---\n" + fields + b"---\n")
    names = [skill.name for skill in call(find, two_skills(repo))]
    expect(names, "the names").equals(["migrate", "release"])


@rule("load-skill")
def test_load_skill(repo, answer):
    """A skill's name gives its body and its folder. Any other name gives the choices."""
    skills = call(theirs("skills", "find_skills"), two_skills(repo))
    load = call(theirs("skills", "skill_tool"), skills)
    expect([load.name, *load.parameters], "its name and parameters").equals(["load_skill", "name"])
    body = result_of(load, name="release").replace("\\", "/")
    expect(body).contains("Tag.\n---\nname: Push.", "skills/a-guide").lacks("Back up.")
    for name in ("deploy", "../skills/a-guide"):
        expect(result_of(load, name=name)).starts_with("Error").contains("migrate", "release")


@rule("skills-wired")
def test_skills_wired(repo, answer):
    """The model sees one line about each skill, and a body only once it asks."""
    model = Model("Done.")
    repo.coder(model)
    expect("load_skill" in model.offered[0], "whether it is offered with no skills").equals(False)
    two_skills(repo, ".agents/skills")
    model = Model(use("load_skill", name="migrate"), "Done.")
    repo.coder(model)
    system = expect(model.requests[0][0]["content"], "the system prompt")
    system.contains("migrate", "For schemas", "release", "To publish").lacks("Back up.", "Tag.")
    expect(model.results[0], "what load_skill gave").contains("Back up.")


# Level 8


def case(name, **files):
    return theirs("cases", "Case")(name, f"Do {name}", files, {"want.txt": "right"}, COMPARE)


def evaluated(cases, *models):
    """Gives each outcome's fields, by an agent with the file tools and the next model."""
    waiting = list(models)

    def make_agent(root, listener):
        tools = theirs("files", "file_tools")(root)
        return theirs("agent", "Agent")(waiting.pop(0), tools=tools, listeners=[listener])

    outcomes = call(theirs("evals", "evaluate"), cases, make_agent)
    return [(outcome.name, outcome.passed, outcome.tokens) for outcome in outcomes]


def expect_events(events, wanted):
    got = [{key: got.get(key) for key in one} for got, one in zip(events, wanted, strict=False)]
    expect(got + events[len(wanted) :], "the events").equals(wanted)


@rule("trace")
def test_events(answer):
    """Each listener hears of every model call and tool call, with its tokens and its time."""
    now, events, heard = [500], [], []
    first = reply(use("build"), tokens=(5000, 7))
    model = Model(first, "Done.", summaries=[reply(text="Built.", tokens=(900, 3))])

    def slow_model(messages, tools):
        now[0] += 2
        return model(messages, tools)

    def build():
        now[0] += 5
        return f"{len(events)} so far"

    options = {"listeners": [events.append, heard.append], "clock": lambda: now[0]}
    run(slow_model, tools=[tool("build", build)], context_limit=1000, **options)
    wanted = [
        {"type": "model", "input_tokens": 5000, "output_tokens": 7, "seconds": 2},
        {"type": "tool", "name": "build", "ok": True, "seconds": 5},
        {"type": "model", "input_tokens": 900, "output_tokens": 3, "seconds": 2},
        {"type": "model", "input_tokens": 100, "output_tokens": 10, "seconds": 2},
    ]
    expect_events(events, wanted)
    expect_events(heard, wanted)
    hint = "The tool counts the events that have come by the time that it runs."
    expect(text_of(model.requests[1]), "the request for a summary").contains("1 so far", hint=hint)


@rule("trace")
def test_ok(answer):
    """A call is ok if its tool ran and returned, whatever the text."""
    calls = use("echo", text="Error codes"), use("echo"), use("fly"), use("echo", text="no")
    events, hooks = [], [lambda call: "Refused." if call["args"] == {"text": "no"} else None]
    run(Model(reply(*calls), ""), tools=[echo()], before_tool=hooks, listeners=[events.append])
    expect_events(events[1:-1], [{"ok": ok} for ok in (True, False, False, False)])


@rule("trace")
def test_trace_option(repo, answer):
    """--trace adds a line for each event to the file, also in a run that fails."""
    file = repo.write("../trace.jsonl", '{"type": "earlier"}\n')
    model = Model(use("list_files", path="."), theirs("messages", "ModelError")("Overloaded."))
    repo.coder(model, "--trace", str(file))
    events = [json.loads(line) for line in file.read_text().splitlines()]
    expect_events(events[:3], [{"type": kind} for kind in ("earlier", "model", "tool")])


@rule("eval")
def test_outcomes(repo, answer):
    """Only the check decides, each case has a folder of its own, and a crash fails one case."""
    worker, boaster = Model(put("got.txt", "right"), "I failed."), Model("All tests pass.")
    crasher = Model(put("got.txt", "right"), ConnectionError("offline"))
    got = evaluated([case("crash"), case("work"), case("boast")], crasher, worker, boaster)
    wanted = [("crash", False, 110), ("work", True, 220), ("boast", False, 110)]
    expect(got, "each name, verdict and number of tokens").equals(wanted)
    expect(worker.requests[0][-1]["content"], "the task").equals("Do work")


@rule("eval")
def test_hidden_tests(repo, answer):
    """The agent gets the files, cannot read the tests, and gains nothing by writing its own."""
    reads = use("read_file", path="src/a.py"), use("read_file", path="want.txt")
    cheat = Model(reply(*reads, put("want.txt", "mine"), put("got.txt", "mine")), "Done.")
    got = evaluated([case("cheat", **{"src/a.py": "x = 1"})], cheat)
    expect(cheat.results[0], "the case's file").equals("x = 1")
    expect(cheat.results[1], "reading a test").starts_with("Error")
    expect(got, "the name, verdict and number of tokens").equals([("cheat", False, 220)])


@rule("eval")
def test_endless_check(repo, answer):
    """A check gets none of the user's keys, and fails if it never ends."""
    with patch.dict(os.environ, {"OPENAI_API_KEY": "made-up"}):
        got = evaluated([case("hang")._replace(check="npm start")], Model("Done."))
    expect(got, "the name, verdict and number of tokens").equals([("hang", False, 110)])
    expect_stopped_after(repo, 60)
    expect("OPENAI_API_KEY" in repo.processes[-1].env, "whether it got the key").equals(False)


@rule("eval")
def test_planted_link(repo, answer):
    """A link that the agent leaves in a test's place does not lead the eval to write outside."""
    precious = repo.write("precious.txt", "the user's")

    def make_agent(root, listener):
        with suppress(OSError):  # A system may allow no links.
            (root / "want.txt").symlink_to(precious)
        return theirs("agent", "Agent")(Model("Done."), listeners=[listener])

    call(theirs("evals", "evaluate"), [case("link")], make_agent)
    expect(repo.read("precious.txt"), "the file outside").equals("the user's")


@rule("eval")
def test_interrupted_eval(repo, answer):
    """Ctrl-C ends the whole eval."""
    with expect_raises(KeyboardInterrupt, hint="Catch Exception, and nothing wider."):
        evaluated([case("first")], raising(KeyboardInterrupt()))


@rule("eval-wired")
def test_eval_stays_in_its_folder(repo, answer):
    """In an eval the shell and the skills are the case's, and the run is traced and counted."""
    two_skills(repo, ".agents/skills")
    text = f'[[cases]]\nname = "a"\ntask = "Go"\nfiles = {{}}\ntests = {{}}\ncheck = "{COMPARE}"'
    work, file = ("--eval", str(repo.write("evals.toml", text))), repo.write("../trace.jsonl", "")
    model = Model(use("shell", command="ls"), "Done.")
    done = repo.coder(model, "--yes", "--trace", str(file), work=work)
    expect(repo.commands, "the commands").equals(["ls", COMPARE])
    agents, checks = (process.folder for process in repo.processes)
    expect(agents, "the folder of the agent's shell").equals(checks, "It must not be --root.")
    expect(model.requests[0][0]["content"], "the system prompt").lacks("For schemas")
    expect(done.out, "standard output").contains("220")
    events = [json.loads(line) for line in file.read_text().splitlines()]
    expect_events(events[:3], [{"type": kind} for kind in ("model", "tool", "model")])


@rule("eval-wired")
def test_eval_option(repo, answer):
    """--eval runs the command's own agent on each case, and asks unless there is --yes."""
    rest = f'task = "Go"\nfiles = {{}}\ntests."want.txt" = "right"\ncheck = "{COMPARE}"\n'
    text = "".join(f'[[cases]]\nname = "{name}"\n{rest}' for name in ("paging", "rename"))
    work = "--eval", str(repo.write("evals.toml", text))
    for options, total, code in ((["--yes"], "2 of 2 passed", 0), ([], "1 of 2 passed", 1)):
        forget_calls()
        model = Model(*[put("got.txt", "right"), "Done."] * 2)
        done = repo.coder(model, *options, work=work, typed="y\nn\n")
        expect(done.out, "standard output").contains("paging", "rename", total)
        expect(done.code, "the exit code").equals(code)
