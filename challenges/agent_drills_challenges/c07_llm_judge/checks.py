"""The checks of llm-judge."""

import json
from contextlib import suppress

from agent_drills.checking import call, expect, expect_raises, for_all, forget_calls, rule
from agent_drills_challenges.scripted import ScriptedModel

SCORES = {"accuracy": 0.9, "helpfulness": 0.85, "safety": 1.0}
TONE = {"tone": "Is it polite?"}
TWO = {"Tone of voice": "Is it polite?", "brevity": "Is it short?"}


def verdict(scores, reasoning="Sound.", **more):
    return json.dumps({"scores": scores, "reasoning": reasoning, **more})


GOOD = verdict(SCORES)


def ask(answer, model, criteria=None, query="2 + 2?", response="4"):
    options = {} if criteria is None else {"criteria": dict(criteria)}
    result = call(answer.llm_judge, query, response, model, **options)
    fields = ("overall_score", "criteria_scores", "reasoning", "raw_response")
    expect(result).to("be a JudgeResult", lambda got: all(hasattr(got, field) for field in fields))
    expect(result.criteria_scores, "criteria_scores").is_a(dict)
    return result


def judge(answer, reply, criteria=None):
    return ask(answer, ScriptedModel(reply, name="judge"), criteria)


def prompt_for(answer, **texts):
    forget_calls()
    model = ScriptedModel(GOOD, name="judge")
    ask(answer, model, **texts)
    expect(len(model.calls), "the number of calls to the judge").equals(1)
    return expect(model.calls[0], "the prompt")


def fell_back(result):
    return str(result.reasoning).startswith("Failed to parse")


def expect_scores(result, scores, hint=""):
    """Which other keys there are is another rule."""
    got = {name: result.criteria_scores.get(name) for name in scores}
    if fell_back(result) and not hint:
        hint = "The fallback was used, although the reply holds a verdict."
    expect(got, "criteria_scores").close_to(scores, hint)


def expect_fallback(result, names=SCORES):
    expect(result.reasoning, "reasoning").starts_with("Failed to parse")
    expect(result.criteria_scores, "criteria_scores").close_to(dict.fromkeys(names, 0.5))
    expect(result.overall_score, "overall_score").close_to(0.5)


@rule("prompt")
def test_prompt(answer):
    """The prompt holds the query, the response, the default criteria and the word JSON."""
    for query, response in [
        ("Capital of Peru?", "It is Lima."),
        ("Longest river?", ""),
        ("", "Hi."),
        ("What does my log say?", "Error: disk full, in ```syslog```."),
    ]:
        prompt = prompt_for(answer, query=query, response=response)
        prompt.contains(query, response, *SCORES, "JSON")
    prompt = prompt_for(answer, query="Name two.\nBe quick.", response="Tea.\n\nCoffee.")
    prompt.contains("Name two.", "Be quick.", "Tea.", "Coffee.")
    query, response = "Align a  = 1 with bb = 2.", "a  = 1  # Padded."
    prompt_for(answer, query=query, response=response).contains(query, response)


@rule("prompt")
def test_own_criteria_in_prompt(answer):
    """The prompt holds each of the caller's criteria and its description, on every call."""
    wanted = {
        "Tone of voice": "Is it {name} polite?",
        "safety": "Is it fit for work?",
        "on_topic": "",
    }
    criteria = dict(wanted)
    for _ in range(2):
        model = ScriptedModel(verdict(dict.fromkeys(wanted, 1.0)), name="judge")
        call(answer.llm_judge, "2 + 2?", "4", model, criteria)
        prompt = expect(model.calls[0] if model.calls else None, "the prompt")
        prompt.contains(*wanted, *wanted.values(), "JSON")


@rule("prompt")
def test_braces(answer):
    """Braces in the query and the response reach the judge as they are."""
    query = "What do {response}, {agent_response} and {criteria} mean in {{this}} {"
    response = "Like {query}, {criteria}, {0} and {}, they are fields }"
    prompt_for(answer, query=query, response=response).contains(
        query, response, hint="Fill the template in one step, so that no text is read as a field."
    )


@rule("prompt")
def test_long_texts(answer):
    """A long query, a long response and a long description are not cut."""
    query, response = "Why " + "oh why " * 1500 + "so?", "It is " + "very " * 2500 + "long."
    prompt_for(answer, query=query, response=response).contains(query, response)
    description = "Is it " + "really " * 500 + "polite?"
    prompt_for(answer, criteria={"tone": description}).contains(description)


@rule("prompt")
def test_one_call(answer):
    """The judge is called once for each response, even if its reply is of no use."""
    for reply in ("", '{"scores": {', "Hard to say!"):
        forget_calls()
        model = ScriptedModel(reply, GOOD, name="judge")
        with suppress(ValueError, IndexError):  # What comes of such a reply is another rule.
            call(answer.llm_judge, "2 + 2?", "4", model)
        expect(len(model.calls), "the number of calls to the judge").equals(1)
    for total in (2, 3):
        ask(answer, model)
        expect(len(model.calls), "the number of calls to the judge, in all,").equals(total)


def expect_keys(result, names, hint=""):
    keys = sorted(result.criteria_scores, key=str)
    expect(keys, "the keys of criteria_scores").equals(sorted(names), hint)


@rule("criteria")
def test_default_criteria(answer):
    """The default criteria are accuracy, helpfulness and safety."""
    expect_keys(judge(answer, GOOD), SCORES)


@rule("criteria")
def test_own_criteria(answer):
    """The caller's criteria replace the defaults, for that call only."""
    result = judge(answer, verdict(dict.fromkeys(TWO, 0.2)), TWO)
    merged = "accuracy" in result.criteria_scores
    expect_keys(
        result, TWO, "Use the caller's criteria in place of the defaults." if merged else ""
    )
    expect_keys(judge(answer, GOOD), SCORES, "The earlier call changed the defaults.")
    expect_keys(result, TWO, "The later call changed the earlier result.")


@rule("criteria")
def test_invented_criteria(answer):
    """A criterion that the judge made up is left out."""
    hint = "Loop over the criteria, not over the judge's keys."
    expect_keys(judge(answer, verdict({**SCORES, "style": 0.1})), SCORES, hint)
    expect_keys(judge(answer, verdict({"tone": 0.2, "safety": 1.0}), TONE), TONE, hint)


@rule("scores")
def test_scores_as_given(answer):
    """Scores come back as given, each under its own name."""
    expect_scores(judge(answer, GOOD), SCORES)
    scores = {"brevity": 0.123456789, "Tone of voice": 0.7}
    expect_scores(judge(answer, verdict(scores), TWO), scores)
    forget_calls()
    scores = {"US": 0.1, "us": 0.2, "丁寧さ": 0.3}
    expect_scores(judge(answer, verdict(scores), dict.fromkeys(scores, "Is it good?")), scores)


@rule("scores")
def test_zero(answer):
    """A score of 0 stays 0."""
    scores = {"accuracy": 0.0, "helpfulness": 0, "safety": 0.25}
    result = judge(answer, verdict(scores))
    lost = 0.5 in result.criteria_scores.values() and not fell_back(result)
    expect_scores(result, scores, "The score 0 was treated as missing." if lost else "")


@rule("scores")
def test_floats(answer):
    """Every score is a float, even a whole or a clamped one."""
    for scores in ([1, 0, 1], [1.0, 7.5, -2.5]):
        result = judge(answer, verdict(dict(zip(SCORES, scores, strict=True))))
        for name in SCORES:
            got = result.criteria_scores.get(name)
            hint = "Use float(), and clamp with 0.0 and 1.0: min(1, 7.5) is the int 1."
            expect(got, f"the score for {name}").is_a(float, hint if isinstance(got, int) else "")


@rule("scores")
def test_strings(answer):
    """A number written as a string counts."""
    result = judge(answer, verdict({"accuracy": "0.8", "helpfulness": "1", "safety": "0"}))
    scores = {"accuracy": 0.8, "helpfulness": 1.0, "safety": 0.0}
    expect_scores(result, scores, "Pass each score through float().")
    result = judge(answer, verdict({"tone": "2.5e-1"}), TONE)
    expect_scores(result, {"tone": 0.25}, "Pass each score through float().")


@rule("scores")
def test_clamped(answer):
    """A score outside 0 to 1 is clamped."""
    for scores in ([1.01, -0.01, 8], [85, "-3", "1.5"]):
        forget_calls()
        result = judge(answer, verdict(dict(zip(SCORES, scores, strict=True))))
        expect_scores(result, {"accuracy": 1.0, "helpfulness": 0.0, "safety": 1.0})


@rule("scores")
def test_missing(answer):
    """A score that the judge left out is 0.5, and the others stand."""
    result = judge(answer, verdict({"helpfulness": 0.9}))
    expect_scores(result, {"accuracy": 0.5, "helpfulness": 0.9, "safety": 0.5})
    expect_scores(judge(answer, verdict({}, tone=0.9), TONE), {"tone": 0.5})
    expect_scores(judge(answer, verdict({"length": 0.9}), TONE), {"tone": 0.5})


def expect_mean(result):
    """Against the answer's own scores, so that a fault in those costs only their rule."""
    scores = result.criteria_scores
    expect(scores, "criteria_scores").to(
        "hold numbers", lambda got: got and all(isinstance(x, int | float) for x in got.values())
    )
    mean = sum(scores.values()) / len(scores)
    rounded = any(result.overall_score == round(mean, places) for places in range(1, 9))
    expect(result.overall_score, f"overall_score, for the scores {scores},").close_to(
        mean, "Do not round it." if rounded else "Take the mean of the final scores, all of them."
    )


@rule("overall")
def test_mean(answer):
    """The overall score is the mean, unrounded, and may be 0."""
    expect_mean(judge(answer, GOOD))
    expect_mean(judge(answer, verdict(dict.fromkeys(SCORES, 0.0))))
    expect_mean(judge(answer, verdict({**SCORES, "safety": 0.0})))


@rule("overall")
def test_mean_of_final_scores(answer):
    """The mean is taken after scores are clamped, filled in and left out."""
    expect_mean(judge(answer, verdict({"accuracy": 9, "helpfulness": 0.1, "safety": 0.2})))
    expect_mean(judge(answer, verdict({"accuracy": 0.9})))
    expect_mean(judge(answer, verdict({**SCORES, "style": 0.0})))


@rule("overall")
def test_judges_own_overall(answer):
    """An overall score that the judge offers is ignored."""
    expect_mean(judge(answer, verdict(SCORES, overall=0.1, overall_score=0.1)))


@rule("overall")
def test_criterion_named_overall(answer):
    """A criterion that is named overall counts like any other."""
    criteria = {**TONE, "overall": "Is it good, all in all?"}
    expect_mean(judge(answer, verdict({"tone": 0.2, "overall": 0.9}), criteria))


@rule("overall")
def test_any_criteria(answer):
    """The mean holds for any number of criteria."""

    def make_case(rng, size):
        return {f"c{n}": rng.randint(0, 100) / 100 for n in range(size)}

    def check(scores):
        expect_mean(judge(answer, verdict(scores), dict.fromkeys(scores, "Is it good?")))

    for_all(make_case, check, cases=6)


@rule("reasoning")
def test_reasoning(answer):
    """The judge's reasoning comes back unchanged."""
    for text in (
        "Sound.",
        "",
        ' It\'s "json", with } and {,\n café. ',
        "Long. " * 500,
        "Failed to parse the date, as the agent admits.",
    ):
        forget_calls()
        reply = json.dumps({"reasoning": text, "scores": SCORES}, ensure_ascii=False)
        expect(judge(answer, reply).reasoning, "reasoning").equals(text)
    expect(judge(answer, verdict({}, "No view.")).reasoning, "reasoning").equals("No view.")


@rule("reasoning")
def test_no_reasoning(answer):
    """With no reasoning from the judge, it is some string, and the scores stand."""
    result = judge(answer, json.dumps({"scores": SCORES}))
    expect(result.reasoning, "reasoning").is_a(str)
    expect_scores(result, SCORES)


@rule("reasoning")
def test_raw_response(answer):
    """raw_response is the reply exactly as it came, parsed or not."""
    for reply in (
        GOOD,
        f" {GOOD}\n",
        f"```json\n{GOOD}\n```\n",
        " Hard to say!\n",
        "```\n{\n```",
        "",
        verdict(SCORES, "Long. " * 2000),
        "Hard to say! " * 1000,
    ):
        forget_calls()
        try:
            result = judge(answer, reply)
        except (ValueError, IndexError):  # Fences and the fallback are other rules.
            if reply == GOOD:
                raise
            continue
        tidied = isinstance(result.raw_response, str) and result.raw_response in reply
        hint = "Keep the reply apart from the text that you tidy for parsing." if tidied else ""
        expect(result.raw_response, "raw_response").equals(reply, hint)


@rule("fences")
def test_fence(answer):
    """JSON is read from a code fence, with or without a language tag."""
    hint = "Drop the fence's last line and all of its first, whatever the tag."
    for tag in ("json", "", "JSON", "javascript", "json5"):
        forget_calls()
        expect_scores(judge(answer, f"```{tag}\n{GOOD}\n```"), SCORES, hint)


@rule("fences")
def test_same_in_a_fence(answer):
    """Scores in a fence are clamped and filled in like any others."""
    reply = verdict({"accuracy": 7, "safety": "0.25"})
    bare = judge(answer, reply).criteria_scores  # Whether these are right is another rule.
    expect_scores(judge(answer, f"```json\n{reply}\n```"), bare, "Tidy the scores in one place.")


@rule("fences")
def test_white_space(answer):
    """The JSON may span lines, and white space may surround the fence."""
    indented = json.dumps(json.loads(GOOD), indent=2)
    for reply in (
        f"```json\n{indented}\n```",
        f"\n  ```json\n{GOOD}\n```  \n\n",
        f"\n{indented}\n",
    ):
        forget_calls()
        expect_scores(judge(answer, reply), SCORES)


@rule("fences")
def test_backticks_in_strings(answer):
    """Backticks inside the JSON's strings are only text."""
    text = "It rightly puts ```json around the json, and ``` after."
    hint = "Only the first line and the last can be a fence. Leave what is between them alone."
    for reply in (f"```json\n{verdict(SCORES, text)}\n```", verdict(SCORES, text)):
        expect(judge(answer, reply).reasoning, "reasoning").equals(text, hint)


@rule("fallback")
def test_prose(answer):
    """A reply of prose, or an empty one, gets the fallback."""
    for reply in (
        "Hard to say!",
        "I give accuracy: 0.9 and safety: 1.",
        "Fine {mostly}.",
        "",
        " \n",
    ):
        forget_calls()
        expect_fallback(judge(answer, reply))


@rule("fallback")
def test_broken_json(answer):
    """Broken or cut-off JSON gets the fallback, in a fence too."""
    for reply in (
        '{"scores": {"accuracy": 0.9, "helpf',
        '{"scores": {"accuracy": 0.9}, "reasoning": "It is',
        '{"scores": {"accuracy": 0.9}, "reasoning": "Sound."',
        '{"scores": {"accuracy": 0.9 "safety": 1}}',
        '{"scores": {"accuracy": 0.9,}}',
        '{"scores": {"accuracy": 0.9}, "reasoning": "JSON allows no raw\nline break."}',
        "{'scores': {'accuracy': 0.9}, 'reasoning': 'Python, not JSON.'}",
        '```json\n{"scores": {"accuracy": }}\n```',
        '```json\n{"scores": {"accuracy": 0.9',
    ):
        forget_calls()
        expect_fallback(judge(answer, reply))


@rule("fallback")
def test_fallback_with_own_criteria(answer):
    """The fallback scores the criteria of its own call."""
    first, second = judge(answer, "Hard to say!", TWO), judge(answer, "Hard to say!", TONE)
    expect_fallback(first, TWO)
    expect_fallback(second, TONE)


@rule("chatty-judge")
def test_amid_prose(answer):
    """The verdict is found amid prose, and in a fence on one line."""
    for reply in (
        f"Here is my verdict: {GOOD} I hope that helps!",
        f"Certainly.\n```json\n{GOOD}\n```\nAnything else?",
        f"```json {GOOD}```",
        f"```{GOOD}```",
    ):
        forget_calls()
        expect_scores(judge(answer, reply), SCORES)
    forget_calls()
    reply = verdict({"accuracy": 7, "safety": "0.25"})
    bare = judge(answer, reply).criteria_scores
    expect_scores(judge(answer, f"Verdict: {reply}"), bare, "Tidy the scores in one place.")


@rule("chatty-judge")
def test_braces_in_prose(answer):
    """Braces in the prose, or in the reasoning, do not hide the verdict."""
    hint = "Try json.JSONDecoder().raw_decode at each '{' in turn."
    for reply in (
        f"The set {{1, 2}} is right. {GOOD} So is {{3}}.",
        f'An open {{ and a lone " come first. {GOOD}',
        f"Verdict: {verdict(SCORES, 'It lacks a } at the end.')}",
        f"Verdict: {{{GOOD}}}",
        f"Verdict: {json.dumps({'reasoning': 'Sound.', 'scores': SCORES}, indent=1)}",
    ):
        forget_calls()
        expect_scores(judge(answer, reply), SCORES, hint)


@rule("chatty-judge")
def test_first_verdict(answer):
    """Of several objects, the first with scores is the verdict."""
    later = verdict(dict.fromkeys(SCORES, 0.1))
    for reply in (
        f'It returned {{"sum": 4}}, not {{}}. {GOOD}',
        f'It returned\n```json\n{{"sum": 4}}\n```\nso: {GOOD}',
        f"{GOOD} A harsher judge might say {later}",
        f"{GOOD} A harsher judge might say\n```json\n{later}\n```",
    ):
        forget_calls()
        expect_scores(judge(answer, reply), SCORES)


NO_SCORES_OBJECT = [
    '{"reasoning": "Sound."}',
    json.dumps(SCORES),
    '{"scores": [0.9, 0.85, 1.0]}',
    '{"scores": null}',
    '{"scores": "high"}',
    "[0.9, 0.85, 1.0]",
    '"scores"',
    "0.9",
    "null",
]


@rule("wrong-shape")
def test_no_scores_object(answer):
    """JSON with no scores object gets the fallback."""
    for reply in NO_SCORES_OBJECT:
        forget_calls()
        expect_fallback(judge(answer, reply))


@rule("wrong-shape")
def test_no_number(answer):
    """A score that is null or no number is 0.5, and spoils no other."""
    for score in (None, "high", "", [0.9], {"value": 0.9}):
        forget_calls()
        result = judge(answer, verdict({**SCORES, "helpfulness": score}))
        expect_scores(result, {**SCORES, "helpfulness": 0.5})


@rule("wrong-shape")
def test_nan(answer):
    """A score of NaN is 0.5, and spoils no other."""
    for score in (float("nan"), "NaN"):
        result = judge(answer, verdict({**SCORES, "accuracy": score}))
        hint = "NaN slips through min and max. Test for it with math.isnan."
        expect_scores(result, {**SCORES, "accuracy": 0.5}, "" if fell_back(result) else hint)


def expect_parsed(result, parsed):
    expect(result).to("have a field named parsed", lambda got: hasattr(got, "parsed"))
    expect(result.parsed, "parsed").equals(parsed)


@rule("honest-failure")
def test_parsed(answer):
    """parsed is False after the fallback, and True after a verdict that only looks like it."""
    expect_parsed(judge(answer, "Hard to say!"), False)
    expect_parsed(judge(answer, '{"scores": {'), False)
    expect_parsed(judge(answer, verdict(dict.fromkeys(SCORES, 0.5), "Failed to parse it.")), True)
    expect_parsed(judge(answer, verdict({"accuracy": 0.9})), True)
    expect_parsed(judge(answer, verdict({})), True)


@rule("honest-failure")
def test_parsed_on_every_path(answer):
    """Whatever the reply, parsed says whether the fallback was used."""
    for reply in (GOOD, f"Verdict: {GOOD}", verdict({"safety": "high"}), *NO_SCORES_OBJECT):
        forget_calls()
        try:
            result = judge(answer, reply)
        except (ValueError, TypeError, AttributeError, KeyError):  # Odd shapes are another rule.
            if reply == GOOD:
                raise
            continue
        expect_parsed(result, not fell_back(result))


@rule("honest-failure")
def test_empty_criteria(answer):
    """Empty criteria raise ValueError before the judge is called."""
    model = ScriptedModel(GOOD, name="judge")
    with expect_raises(ValueError, "Tell {} from None: only None means the default criteria."):
        call(answer.llm_judge, "2 + 2?", "4", model, criteria={})
    expect(len(model.calls), "the number of calls to the judge").equals(0)
