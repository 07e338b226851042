"""The checks of research-assistant."""

import json
from contextlib import suppress
from copy import deepcopy

from agent_drills.checking import call, expect, for_all, forget_calls, rule, trace
from agent_drills_challenges.scripted import Overtaking, RecordedFunction, ScriptedModel, abridged

QUESTION = "Is solar worth it?"
# In no sorted order, whether by letter or by length.
PLAN = ["What do panels cost?", "How long do they last?", "Which grants exist?"]
PLAN_JSON = json.dumps(PLAN)
FIELDS = ("question", "sub_questions", "findings", "synthesis", "steps_taken")
LOG_LINE = "Error: 404 is what the log says."


def notes_on(sub_question):
    """A finding that does not hold its sub-question, so that a prompt must show both."""
    return f"Notes {sum(map(ord, str(sub_question)))}."


class Bench:
    """The answer's assistant, with the stand-ins that it was given."""

    def __init__(self, answer, *plans, search=notes_on, syntheses=("It is.",), **options):
        self.planner = ScriptedModel(*plans, name="planner")
        self.synthesizer = ScriptedModel(*syntheses, name="synthesizer")
        if isinstance(search, dict):
            finds = ", ".join(f"{abridged(text)} for {part!r}" for part, text in search.items())
            self.search = RecordedFunction(f"search that finds {finds}", search.get, "search_fn")
        else:
            self.search = RecordedFunction(f"search: {search.__name__}", search, "search_fn")
        self.assistant = call(
            answer.ResearchAssistant, self.planner, self.synthesizer, self.search, **options
        )

    def research(self, question=QUESTION):
        result = call(self.assistant.research, question)
        expect(result).to("be a ResearchResult", lambda got: all(hasattr(got, f) for f in FIELDS))
        expect(result.sub_questions, "sub_questions").is_a(list)
        expect(result.findings, "findings").is_a(dict)
        return result

    def expect_searched(self, sub_questions, hint=""):
        searched = sorted(self.search.calls, key=str)
        expect(searched, "the searches, in any order,").equals(sorted(sub_questions), hint)


def only_prompt(model, name):
    expect(len(model.calls), f"the number of calls to the {name}").equals(1)
    return expect(model.calls[0], f"the {name}'s prompt")


def expect_plan(answer, reply, plan, hint="", **options):
    forget_calls()
    got = Bench(answer, reply, **options).research().sub_questions
    if got == [QUESTION] and not hint:
        hint = "The reply was taken for a bad plan, although it holds a good one."
    expect(got, "sub_questions").equals(plan, hint)


def numbered(count):
    return [f"Part {n}?" for n in range(count, 0, -1)]


@rule("plan")
def test_plan(answer):
    """The planner's array is sub_questions, in its order."""
    for plan in (
        PLAN,
        ["Why?"],
        ["Why?", QUESTION],
        ["Is C faster?", "is Python slower", "1.5 or 2 times?"],
        ["値段は", "Why?"],
        ["Go", r"What is \n in C:\new?"],
        ["Why " + "oh why " * 150 + "so?"],
    ):
        expect_plan(answer, json.dumps(plan), plan)


@rule("plan")
def test_keywords(answer):
    """The assistant can be built with keywords, as in the example."""
    assistant = call(
        answer.ResearchAssistant,
        planner_llm=ScriptedModel(PLAN_JSON, name="planner"),
        synthesizer_llm=ScriptedModel("It is.", name="synthesizer"),
        search_fn=trace.tool(notes_on, "search_fn"),
    )
    result = call(assistant.research, QUESTION)
    expect(getattr(result, "sub_questions", None), "sub_questions").equals(PLAN)


@rule("plan")
def test_planner_prompt(answer):
    """The planner is called once, with the whole question."""
    long = "What do {name} and {} mean? " + "Say more. " * 500 + "Thanks."
    for question, cap in [(QUESTION, 5), (QUESTION, 1), (long, 5)]:
        forget_calls()
        bench = Bench(answer, PLAN_JSON, max_sub_questions=cap)
        bench.research(question)
        only_prompt(bench.planner, "planner").contains(question)


@rule("plan")
def test_no_second_plan(answer):
    """The planner is not asked again after a reply that is of no use."""
    for reply in ("Let me think.", "", '["Who pa'):
        forget_calls()
        bench = Bench(answer, reply, PLAN_JSON)
        with suppress(ValueError, IndexError):  # What comes of such a reply is another rule.
            call(bench.assistant.research, QUESTION)
        expect(len(bench.planner.calls), "the number of calls to the planner").equals(1)


@rule("plan")
def test_fence(answer):
    """The array is read from a code fence, with the tag json or with none."""
    hint = "Drop the fence's last line and all of its first, whatever the tag."
    for tag in ("json", ""):
        expect_plan(answer, f"```{tag}\n{PLAN_JSON}\n```", PLAN, hint)


@rule("plan")
def test_white_space(answer):
    """The array may span lines, and the reply may end with a line break."""
    lines = json.dumps(PLAN, indent=2)
    for reply in (f"```json\n{lines}\n```", f"```json\n{PLAN_JSON}\n```\n", f"\n{lines}\n"):
        expect_plan(answer, reply, PLAN)


@rule("plan")
def test_punctuation_in_strings(answer):
    """Brackets, quotes and backticks inside a sub-question are only text."""
    brackets = "A ']' inside a string does not end the array. Leave that to the JSON parser."
    backticks = "Only the first line and the last can be a fence. Leave the rest alone."
    for plan, hint in [
        (['What\'s a[0], or "b]"?', "Why?"], brackets),
        (["Why?", "Does ```json open a café's json, and ``` end it?"], backticks),
    ]:
        array = json.dumps(plan, ensure_ascii=False)
        for reply in (array, f"```json\n{array}\n```"):
            expect_plan(answer, reply, plan, hint)


@rule("cap")
def test_cap(answer):
    """Only the first max_sub_questions are kept and searched."""
    for cap, planned in [(2, 4), (1, 2), (3, 3), (7, 8), (26, 27)]:
        forget_calls()
        plan = numbered(planned)
        bench = Bench(answer, json.dumps(plan), max_sub_questions=cap)
        result = bench.research()
        hint = "The planner may ignore a limit in the prompt. Slice the plan."
        expect(result.sub_questions, "sub_questions").equals(
            plan[:cap], hint if result.sub_questions == plan else ""
        )
        beyond = [sub_question for sub_question in plan[cap:] if sub_question in bench.search.calls]
        expect(beyond, "the searches beyond the cap").equals([], "Slice before you search.")


@rule("cap")
def test_default_cap(answer):
    """The cap is 5 unless another is given."""
    bench = Bench(answer, json.dumps(numbered(7)))
    Bench(answer, json.dumps(numbered(7)), max_sub_questions=2)  # Its cap is its own.
    expect(bench.research().sub_questions, "sub_questions").equals(numbered(7)[:5])


@rule("cap")
def test_cap_in_a_fence(answer):
    """The cap holds for a plan in a code fence too."""
    reply = f"```json\n{PLAN_JSON}\n```"
    got = Bench(answer, reply, max_sub_questions=2).research().sub_questions
    expect(got, "sub_questions").to("have at most 2 items", lambda got: len(got) <= 2)


@rule("invalid-plan")
def test_prose(answer):
    """After a reply of prose, or an empty one, the question is the only sub-question."""
    for reply in (
        "Let me think.",
        "1. What do they cost?\n2. Who pays?",
        "Hm [thinks].",
        "",
        " \n",
    ):
        expect_plan(answer, reply, [QUESTION])


@rule("invalid-plan")
def test_broken_json(answer):
    """After broken or cut-off JSON, the question is the only sub-question."""
    for reply in (
        '["What do they cost?", "Who pa',
        '["What do they cost?", "Who pays?"',
        '["What do they cost?" "Who pays?"]',
        '["What do they cost?",]',
        "['Python?', 'Not JSON?']",
        '```json\n["What do they cost?", Who pays?]\n```',
        '```json\n["What do they cost?",',
    ):
        expect_plan(answer, reply, [QUESTION])


@rule("invalid-plan")
def test_no_array(answer):
    """After JSON with no array in it, the question is the only sub-question."""
    for reply in ('{"first": "Who pays?"}', '"Who pays?"', "42", "null", "true"):
        hint = "json.loads can succeed with something that is no list. Test its type."
        expect_plan(answer, reply, [QUESTION], hint)


@rule("invalid-plan")
def test_research_goes_on(answer):
    """After a bad plan, the question is searched and an answer is synthesised."""
    bench = Bench(answer, "Let me think.", max_sub_questions=1)
    result = bench.research("Do heat pumps work?")
    bench.expect_searched(["Do heat pumps work?"])
    notes = notes_on("Do heat pumps work?")
    expect(result.findings, "findings").equals({"Do heat pumps work?": notes})
    only_prompt(bench.synthesizer, "synthesizer").contains(notes)
    expect(result.synthesis, "synthesis").equals("It is.")
    expect(bench.research(" And wind?\n").sub_questions, "the second sub_questions").equals(
        [" And wind?\n"]
    )


@rule("search")
def test_findings(answer):
    """Each sub-question is searched once, and findings maps it to its result."""
    bench = Bench(answer, PLAN_JSON)
    result = bench.research()
    bench.expect_searched(PLAN)
    expect(result.findings, "findings").equals({part: notes_on(part) for part in PLAN})


@rule("search")
def test_any_finding(answer):
    """A finding is kept as it came: empty, padded, long or the same as another."""
    for texts in (
        ["", " Padded: 晴れ\n", "Long. " * 2000],
        ["Same.", "Same.", LOG_LINE],
    ):
        forget_calls()
        findings = dict(zip(PLAN, texts, strict=True))
        bench = Bench(answer, PLAN_JSON, search=findings)
        got = bench.research().findings
        for part, text in findings.items():
            hint = "" if text else "An empty result was treated as no result."
            expect(got.get(part), f"the finding for {part!r}").equals(text, hint)
        bench.expect_searched(PLAN)


@rule("search")
def test_order_of_findings(answer):
    """The findings are in the plan's order, whichever search ends first."""

    def first_is_slow(sub_question):
        if sub_question == PLAN[0]:
            race.first()
        if sub_question == PLAN[-1]:
            race.last()
        return notes_on(sub_question)

    for _ in range(3):  # Threads may end in the right order by luck, but not each time.
        forget_calls()
        race = Overtaking()
        result = Bench(answer, PLAN_JSON, search=first_is_slow).research()
        expect(list(result.findings), "the keys of findings").equals(PLAN)


@rule("synthesis")
def test_synthesizer_prompt(answer):
    """The synthesizer is called once, with the question, the sub-questions and the findings."""
    for plan in (PLAN, PLAN[:1], numbered(7)):
        forget_calls()
        bench = Bench(answer, json.dumps(plan), max_sub_questions=7)
        kept = bench.research().sub_questions  # Which are kept is a matter for other rules.
        prompt = only_prompt(bench.synthesizer, "synthesizer")
        prompt.contains(QUESTION, hint="The synthesizer must be told what it is to answer.")
        prompt.contains(*kept, *map(notes_on, kept))


@rule("synthesis")
def test_whole_findings(answer):
    """Long findings, and ones with braces or several lines, reach the synthesizer in full."""
    texts = [
        "It is " + "very " * 2500 + "long.",
        "Error: use {question}, {findings} or {}.",
        "Then }{.\nA second line.\n\nA second paragraph.",
    ]
    question = "What does {findings} mean?"
    bench = Bench(answer, PLAN_JSON, search=dict(zip(PLAN, texts, strict=True)))
    bench.research(question)
    lines = [line for text in texts for line in text.splitlines()]  # Quoting may escape a break.
    only_prompt(bench.synthesizer, "synthesizer").contains(question, *lines)


@rule("synthesis")
def test_nothing_found(answer):
    """The synthesizer hears of every sub-question, even when nothing was found."""
    for texts in (["", "", ""], ["Some.", "", "More."]):
        forget_calls()
        bench = Bench(answer, PLAN_JSON, search=dict(zip(PLAN, texts, strict=True)))
        bench.research()
        only_prompt(bench.synthesizer, "synthesizer").contains(*PLAN)


@rule("synthesis")
def test_synthesis_unchanged(answer):
    """The synthesizer's reply is the synthesis, unchanged."""
    for text in ("It is.", " Two\nlines.\n", "```\nFenced.\n```", "", LOG_LINE, "Long. " * 2000):
        forget_calls()
        result = Bench(answer, PLAN_JSON, syntheses=[text]).research()
        expect(result.synthesis, "synthesis").equals(text)


@rule("result")
def test_question(answer):
    """The result holds the question as it was asked."""
    for question in (QUESTION, "  And Wind?\n"):
        forget_calls()
        expect(Bench(answer, PLAN_JSON).research(question).question, "question").equals(question)


def expect_steps(result):
    count = len(result.sub_questions)
    expect(result.steps_taken, f"steps_taken, for {count} sub_questions,").equals(
        count + 2, "Count this call's searches, and one each for the plan and the synthesis."
    )


@rule("result")
def test_steps(answer):
    """steps_taken is the number of sub-questions that were kept, plus 2."""
    for reply in (PLAN_JSON, '["Why?"]', json.dumps(numbered(7))):
        expect_steps(Bench(answer, reply).research())
        forget_calls()
    for text in ("", LOG_LINE):
        bench = Bench(answer, PLAN_JSON, search=dict.fromkeys(PLAN, text), syntheses=[text])
        expect_steps(bench.research())
        forget_calls()
    with suppress(ValueError):  # What comes of a bad plan is another rule.
        expect_steps(Bench(answer, "Let me think.").research())


def expect_fresh_start(bench):
    """The bench's second plan is ["Is it windy?"]."""
    result = bench.research("And wind?")
    hint = "The earlier call left this behind. Keep a run's state in local variables."
    expect(result.sub_questions, "the second sub_questions").equals(["Is it windy?"], hint)
    expect(list(result.findings), "the keys of the second findings").equals(["Is it windy?"], hint)
    expect_steps(result)
    for model, name in [(bench.planner, "planner"), (bench.synthesizer, "synthesizer")]:
        prompt = expect(model.calls[-1] if model.calls else None, f"the {name}'s second prompt")
        prompt.lacks(QUESTION, *PLAN, *map(notes_on, PLAN), hint=hint)


@rule("result")
def test_second_question(answer):
    """A second question starts afresh."""
    bench = Bench(answer, PLAN_JSON, '["Is it windy?"]')
    bench.research()
    expect_fresh_start(bench)


@rule("result")
def test_earlier_plans(answer):
    """An earlier plan neither limits a later one nor stands in for a bad one."""
    bench = Bench(answer, '["Why?"]', PLAN_JSON, "Let me think.")
    bench.research()
    expect(len(bench.research().sub_questions), "the length of the second plan").equals(3)
    with suppress(ValueError):  # What comes of a bad plan is another rule.
        expect(bench.research().sub_questions, "the third sub_questions").to(
            "hold nothing of the second plan", lambda got: PLAN[0] not in got
        )


@rule("result")
def test_after_a_failure(answer):
    """A call that failed half way leaves nothing behind either."""
    syntheses = [ConnectionError("model is down"), "It is."]
    bench = Bench(answer, PLAN_JSON, '["Is it windy?"]', syntheses=syntheses)
    with suppress(Exception):  # No rule says what comes of a model's failure.
        call(bench.assistant.research, QUESTION)
    expect_fresh_start(bench)


@rule("result")
def test_no_cache(answer):
    """The same question, asked again, is planned and searched again."""
    news = {"Any news?": "Old news."}
    bench = Bench(answer, '["Any news?"]', search=news)
    bench.research()
    news["Any news?"] = "Fresh news."
    hint = "Something from the first call was used again."
    expect(bench.research().findings, "the second findings").equals(news, hint)
    expect(len(bench.planner.calls), "the number of calls to the planner").equals(2, hint)


@rule("result")
def test_earlier_result(answer):
    """A later call does not change an earlier result."""
    bench = Bench(answer, PLAN_JSON, '["Is it windy?"]', syntheses=["It is.", "It is not."])
    first = bench.research()
    before = {field: deepcopy(getattr(first, field)) for field in FIELDS}
    bench.research("And wind?")
    for field, value in before.items():
        expect(getattr(first, field), f"the first result's {field}").equals(
            value, "The results share a list or a dict. Build new ones in each call."
        )


@rule("result")
def test_two_assistants(answer):
    """Two assistants each use their own models and search."""
    first, second = Bench(answer, PLAN_JSON), Bench(answer, '["Is it windy?"]')
    first.research()
    expect(len(first.planner.calls), "the number of calls to the first one's planner").equals(1)
    expect(second.search.calls + second.synthesizer.calls, "the second one's calls").equals([])
    expect_fresh_start(second)


@rule("clean-plan")
def test_blank_items(answer):
    """Blank items are dropped."""
    expect_plan(answer, json.dumps(["", "Why?", " \t\n", "How?"]), ["Why?", "How?"])


@rule("clean-plan")
def test_repeats(answer):
    """Of repeated items the first is kept, and searched once."""
    bench = Bench(answer, json.dumps([*PLAN, PLAN[1], PLAN[0]]))
    result = bench.research()
    unordered = sorted(result.sub_questions, key=str) == sorted(PLAN)
    hint = "Keep the plan's order: dict.fromkeys does, and a set does not." if unordered else ""
    expect(result.sub_questions, "sub_questions").equals(PLAN, hint)
    bench.expect_searched(PLAN)
    expect_steps(result)


@rule("clean-plan")
def test_near_repeats(answer):
    """Items that differ only in case are no repeats."""
    expect_plan(answer, json.dumps(["Who is US?", "Who is us?"]), ["Who is US?", "Who is us?"])


@rule("clean-plan")
def test_items_that_are_no_strings(answer):
    """Items that are no strings are dropped."""
    plan = [7, "Why?", None, ["Nested?"], {"q": "Who?"}, True, "How?"]
    expect_plan(answer, json.dumps(plan), ["Why?", "How?"], max_sub_questions=7)


@rule("clean-plan")
def test_nothing_left(answer):
    """If no item is left, the question itself is used."""
    for reply in ("[]", '["", " "]', "[1, null]", "```json\n[]\n```"):
        expect_plan(answer, reply, [QUESTION])


@rule("clean-plan")
def test_cleaned_before_the_cap(answer):
    """Dropped items use up none of the cap, in generated plans too."""

    def check(case):
        items, cap = case
        usable = list(dict.fromkeys(item for item in items if item in ("A?", "B?", "C?")))
        expect_plan(answer, json.dumps(items), usable[:cap] or [QUESTION], max_sub_questions=cap)

    for junk in ("", 7, "A?"):
        check((["A?", junk, "B?", "C?"], 2))
    choices = ["A?", "B?", "C?", "", " ", 7, None]
    for_all(lambda rng, size: (rng.choices(choices, k=size), rng.randint(1, 3)), check, cases=8)


@rule("chatty-planner")
def test_amid_prose(answer):
    """The plan is found amid prose, and in a fence on one line, and is capped as ever."""
    for reply in (
        f"Here is my plan: {PLAN_JSON} Good luck!",
        f"Certainly.\n```json\n{PLAN_JSON}\n```\nAnything else?",
        f"Plan:\n{json.dumps(PLAN, indent=1)}",
        f"```json {PLAN_JSON}```",
        f"```{PLAN_JSON}```",
    ):
        expect_plan(answer, reply, PLAN)
    expect_plan(answer, f"Here is my plan: {PLAN_JSON}", PLAN[:2], max_sub_questions=2)


@rule("chatty-planner")
def test_brackets_in_prose(answer):
    """Brackets in the prose, or in a sub-question, do not hide the plan."""
    hint = "Try json.JSONDecoder().raw_decode at each '[' in turn, until an array has strings."
    for reply in (
        f"My plan [draft]: {PLAN_JSON} See [the notes].",
        f"As [1] and [2, 3] advise: {PLAN_JSON}",
        f'An open [ and a lone " come first. {PLAN_JSON}',
        f"An open bracket comes just before it: [{PLAN_JSON}",
    ):
        expect_plan(answer, reply, PLAN, hint)
    expect_plan(answer, 'Plan: ["What does ] close?"]', ["What does ] close?"], hint)


@rule("chatty-planner")
def test_first_array(answer):
    """Of two arrays of strings, the first is the plan."""
    later = json.dumps(numbered(4))
    for reply in (f"{PLAN_JSON} Or else: {later}", f"{PLAN_JSON} Or else:\n```json\n{later}\n```"):
        expect_plan(answer, reply, PLAN)


class QuotaError(Exception):
    pass


@rule("search-failure")
def test_search_raises(answer):
    """Whatever Exception a search raises becomes its finding, after one try."""
    for error in (
        ConnectionError("Index is offline"),
        KeyError("page 7"),
        AttributeError("a long message, " * 90 + "and its end"),
        QuotaError(),
    ):
        forget_calls()

        def always_raises(sub_question, error=error):
            raise error

        always_raises.__name__ = f"raises {error!r:.60}"
        bench = Bench(answer, '["Why?"]', search=always_raises)
        result = bench.research()
        finding = expect(result.findings.get("Why?"), "the finding for 'Why?'")
        finding.starts_with("Error").contains(*error.args)
        bench.expect_searched(["Why?"])
        expect(result.synthesis, "synthesis").equals("It is.")


@rule("search-failure")
def test_the_rest_goes_on(answer):
    """After a failed search the others run, and the synthesizer hears of them all."""
    race = Overtaking()

    def first_raises(sub_question):
        if sub_question == PLAN[-1]:
            race.last()
        if sub_question == PLAN[0]:
            race.first()
            raise TimeoutError("index is offline")
        return notes_on(sub_question)

    bench = Bench(answer, PLAN_JSON, search=first_raises)
    result = bench.research()
    order = sorted if race.threaded else list  # The order of threads has a check of its own.
    expect(order(result.findings), "the keys of findings").equals(order(PLAN))
    for part in PLAN[1:]:
        expect(result.findings[part], f"the finding for {part!r}").equals(notes_on(part))
    only_prompt(bench.synthesizer, "synthesizer").contains("index is offline", notes_on(PLAN[2]))
    expect(result.sub_questions, "sub_questions").equals(PLAN)
    expect_steps(result)
