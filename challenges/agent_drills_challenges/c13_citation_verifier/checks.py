"""Checks for citation-verifier."""

from agent_drills.checking import call, expect, for_all, forget_calls, rule

FENCE = "```"


def claims_of(answer, report):
    forget_calls()  # Earlier reports would only distract.
    claims = call(answer.extract_claims, report)
    expect(claims).is_a(list)
    return claims


def texts_of(answer, report):
    return [claim.text for claim in claims_of(answer, report)]


def expect_texts(answer, report, *texts, hint=""):
    expect(texts_of(answer, report), "the claims' texts").equals(list(texts), hint=hint)


def expect_citations(answer, report, *citations, hint=""):
    got = [claim.citations for claim in claims_of(answer, report)]
    expect(got, "the citations of each claim").equals(list(citations), hint=hint)


def expect_unknown(answer, report, source_ids, ids):
    expect(call(answer.verify_citations, report, source_ids).unknown_ids, "unknown_ids").equals(ids)


def expect_uncited(answer, report, source_ids, texts):
    expect(call(answer.verify_citations, report, source_ids).uncited, "uncited").equals(texts)


@rule("sentences")
def test_stops(answer):
    """A full stop, an exclamation mark or a question mark ends a claim, and stays in its text."""
    expect_texts(
        answer, "It rose. Why? Nobody knows! Ask.", "It rose.", "Why?", "Nobody knows!", "Ask."
    )
    expect_texts(answer, "It rose. iOS led. 40 left.", "It rose.", "iOS led.", "40 left.")
    expect_texts(
        answer, "It rose. 解約率が上昇. Étienne left.", "It rose.", "解約率が上昇.", "Étienne left."
    )
    expect_texts(
        answer, "It rose.\tIt fell.   Really?! Yes.", "It rose.", "It fell.", "Really?!", "Yes."
    )


@rule("sentences")
def test_lines(answer):
    """The end of a line ends a claim, with or without a stop."""
    expect_texts(answer, "It rose\nIt fell. And then", "It rose", "It fell.", "And then")
    expect_texts(answer, "It rose\r\nIt fell.\r\n", "It rose", "It fell.")


@rule("sentences")
def test_inner_dots(answer):
    """A stop with no white space after it ends nothing."""
    for sentence in ("Churn was 4.2% in Q3.", "See example.com/a?b=1 now.", "It runs on ASP.NET."):
        expect_texts(answer, sentence, sentence)
    expect_texts(answer, "It was 4. It is 5.", "It was 4.", "It is 5.")


@rule("sentences")
def test_as_written(answer):
    """A claim's text is as written, without the white space around it."""
    expect_texts(answer, "  It  **rose** [s1].  ", "It  **rose** [s1].")
    expect_texts(answer, "It rose. It rose.", "It rose.", "It rose.")
    long_sentence = "It rose" + " and rose" * 300 + "."
    expect_texts(answer, long_sentence, long_sentence, hint="A long claim is kept whole.")


@rule("sentences")
def test_no_letters(answer):
    """A piece is a claim only if it has a letter or a digit, of any script."""
    expect_texts(answer, "")
    expect_texts(answer, "It rose. ...\n\n   \n---\n___\nIt fell.\n", "It rose.", "It fell.")
    expect_texts(answer, "(42%)\n解約率が上昇\nNo.", "(42%)", "解約率が上昇", "No.")


@rule("citations")
def test_one_citation(answer):
    """Each claim lists the ids that it cites, wherever in it they stand."""
    expect_citations(answer, "It rose [s1]. It fell. Sales[s2] grew.", ["s1"], [], ["s2"])
    expect_citations(answer, "[s3] says that it rose.", ["s3"])


@rule("citations")
def test_several_citations(answer):
    """Ids may share brackets or have their own. Each is listed once, in order of first use."""
    expect_citations(answer, "It rose [s2, s1,s4,  s3].", ["s2", "s1", "s4", "s3"])
    expect_citations(answer, "It rose [s2][s1] and fell [s3, s2] [s1].", ["s2", "s1", "s3"])
    expect_citations(answer, "It rose [s1]. It fell [s1].", ["s1"], ["s1"])
    expect_citations(answer, "It rose [s1, S1].", ["s1", "S1"])


@rule("citations")
def test_id_characters(answer):
    """An id is made of letters, digits, underscores and hyphens."""
    expect_citations(
        answer, "It rose [7] [Q3-memo, doc_12-B] [x].", ["7", "Q3-memo", "doc_12-B", "x"]
    )
    digest = "sha256-" + "9f" * 32
    expect_citations(answer, f"It rose [{digest}].", [digest])


@rule("citations")
def test_other_brackets(answer):
    """Brackets that hold anything else are plain text."""
    for brackets in (
        "[]",
        "[citation needed]",
        "[s2; s3]",
        "[s2, see below]",
        "[4.2]",
        "[s2,]",
        "[ s2 ]",
        "[s2 , s3]",
        "(s2)",
        "[s2",
    ):
        expect_citations(answer, f"It rose {brackets} in May [s1].", ["s1"])


@rule("trailing")
def test_after_the_stop(answer):
    """A citation after the stop belongs to the sentence before it."""
    report = "It rose. [s1] It fell."
    late = [claim.citations for claim in claims_of(answer, report)] == [[], ["s1"]]
    hint = "The line was cut at the stop, ahead of the citation." if late else ""
    expect(texts_of(answer, report), "the claims' texts").equals(
        ["It rose. [s1]", "It fell."], hint=hint
    )
    expect_citations(answer, report, ["s1"], [])
    expect_texts(answer, "It rose! [s1]", "It rose! [s1]")
    expect_texts(answer, "Why?[s1] It fell.", "Why?[s1]", "It fell.")
    hint = "A citation after a stop ends the sentence, whatever follows it."
    for rest in ("It fell.", "and fell.", ", then fell."):
        expect_texts(answer, f"It rose. [s1]{rest}", "It rose. [s1]", rest, hint=hint)


@rule("trailing")
def test_several_after_the_stop(answer):
    """Several citations may trail a stop, with or without spaces."""
    first, second, third = "It rose.[s1][s2]", "Did it [s3]?  [s4, s5] [s6]", "It fell.[s7]"
    report = f"{first} {second} {third}"
    expect_texts(answer, report, first, second, third)
    expect_citations(answer, report, ["s1", "s2"], ["s3", "s4", "s5", "s6"], ["s7"])


@rule("trailing")
def test_what_does_not_trail(answer):
    """Other brackets, and a citation on the next line, belong to what follows."""
    expect_texts(answer, "It rose. [s1] [in part] It fell.", "It rose. [s1]", "[in part] It fell.")
    expect_citations(answer, "It rose.\n[s1] says that it fell.", [], ["s1"])


@rule("markdown")
def test_headings(answer):
    """Headings hold no claims."""
    report = "# Churn\nIt rose.\n  ## Why? Prices [s1].\n      ###### Detail\nIt fell."
    expect_texts(answer, report, "It rose.", "It fell.")


@rule("markdown")
def test_not_headings(answer):
    """Without its space, or with seven #, a line is no heading."""
    for line in ("#1 reason was price.", "####### It rose.", "Ticket # 4 is open."):
        expect_texts(answer, f"# Churn\n{line}", line)


@rule("markdown")
def test_list_items(answer):
    """A list item's marker is no part of a claim."""
    for marker in ("- ", "* ", "+ ", "1. ", "12. ", "1000. ", "    - ", "  3.  "):
        expect_texts(answer, f"{marker}It rose. It fell", "It rose.", "It fell")


@rule("markdown")
def test_not_markers(answer):
    """Only the marker is taken off: signs, numbers and emphasis stay."""
    for text in ("-5% was the change.", "4.2% left.", "**Churn** rose.", "40 left - a record."):
        expect_texts(answer, f"{text}\n- {text}\n1. {text}", text, text, text)
    for line in ("1) It rose.", "> It rose.", "• It rose."):
        expect_texts(answer, line, line)
    expect_texts(answer, "- # of users rose.\n- + means more.", "# of users rose.", "+ means more.")


@rule("gaps")
def test_gaps(answer):
    """Nothing under Gaps is a claim, at any level of heading and in any case."""
    for heading in ("## Gaps", "# GAPS", "  ###  gaps  "):
        expect_texts(
            answer, f"It rose.\n{heading}\nNo data [s9].\n\n- No survey.\n1. None.", "It rose."
        )


@rule("gaps")
def test_after_gaps(answer):
    """The next heading, of any level, ends the Gaps section."""
    for heading in ("## Outlook", "# Outlook", "### Outlook"):
        report = f"## Gaps\nNo data.\n#2 is missing.\n{heading}\nIt fell.\n## Gaps\nNo survey."
        expect_texts(answer, report, "It fell.")
    expect_texts(answer, "# Gaps\nNo data.\n## Gaps\nNo survey.")
    hint = "The report of the call before ended under Gaps. Was that remembered?"
    expect_texts(answer, "It rose.", "It rose.", hint=hint)


@rule("gaps")
def test_not_gaps(answer):
    """Only a heading whose whole text is Gaps opens the section."""
    for heading in (
        "## Gaps in coverage",
        "## Pay gaps",
        "## Gaps:",
        "## Sources",
        "## References",
    ):
        expect_texts(answer, f"{heading}\nIt rose.\n## Gaps\nNo data.", "It rose.")
    expect_texts(answer, "Gaps\nIt rose.", "Gaps", "It rose.")
    expect_texts(answer, "Gaps: two.\nIt rose.", "Gaps: two.", "It rose.")


@rule("unknown-ids")
def test_unknown(answer):
    """Invented ids are listed once each, in order of first use."""
    report = "It rose [s9]. It fell [s1, s3]. It held [s9][s7][s5]."
    expect_unknown(answer, report, {"s1", "s2"}, ["s9", "s3", "s7", "s5"])
    expect_unknown(answer, "It rose [s1].", [], ["s1"])
    forget_calls()
    report = f"It rose [{', '.join(f's{number}' for number in range(101))}]."
    faults = call(answer.verify_citations, report, [])
    expect(len(faults.unknown_ids), "the number of unknown ids").equals(101)


@rule("unknown-ids")
def test_exact_ids(answer):
    """Ids are compared exactly, and unused sources are no fault."""
    expect_unknown(answer, "It rose [s1].", ["s1", "s2"], [])
    expect_unknown(answer, "It rose [S1] [s10] [s] [Memo].", ("s1", "Memo"), ["S1", "s10", "s"])
    expect_unknown(answer, "It rose [memo]. It fell [MEMO].", {"Memo"}, ["memo", "MEMO"])


@rule("unknown-ids")
def test_ids_outside_claims(answer):
    """Only the ids in claims are looked up."""
    expect_unknown(answer, "# Churn [draft]\nIt rose [s8].\n## Gaps\nLost [s9].", {"s1"}, ["s8"])


@rule("uncited")
def test_uncited(answer):
    """Every claim with no citation is listed, in order, whatever its neighbours cite."""
    report = "Sales fell. It rose [s1]. Costs grew [a lot].\nSales fell."
    expect_uncited(answer, report, {"s1"}, ["Sales fell.", "Costs grew [a lot].", "Sales fell."])
    expect_uncited(answer, "It rose.", set(), ["It rose."])
    forget_calls()
    faults = call(answer.verify_citations, "It rose. " * 101, set())
    expect(len(faults.uncited), "the number of uncited claims").equals(101)


@rule("uncited")
def test_cited(answer):
    """A claim with a citation is not uncited, even if the id is invented."""
    expect_uncited(answer, "It rose [s1]. It fell [s9].", {"s1"}, [])
    expect_uncited(answer, "It rose [s1].", set(), [])
    expect_uncited(answer, "", {"s1"}, [])


@rule("uncited")
def test_any_report(answer):
    """In any report, exactly the sentences with no citation are uncited."""

    def make_case(rng, size):
        report, uncited = "", []
        for number in range(size):
            citation = rng.choice(["", "", " [s1]", " [s2, s9]"])
            sentence = f"Figure {number} is {number}.5%{citation}{rng.choice('.!?')}"
            report += sentence + rng.choice([" ", "\n", "\n\n"])
            if not citation:
                uncited.append(sentence)
        return report, uncited

    for_all(make_case, lambda case: expect_uncited(answer, case[0], {"s1"}, case[1]), cases=8)


@rule("links")
def test_links(answer):
    """The text of a link is no citation."""
    expect_citations(answer, "See [docs](https://example.com) now [s1] (twice).", ["s1"])
    expect_citations(answer, "It rose [s1][s2](https://example.com).", ["s1"])


@rule("links")
def test_link_after_a_stop(answer):
    """A link after a stop begins the next claim."""
    expect_texts(answer, "It rose. [Sales](a.html) fell.", "It rose.", "[Sales](a.html) fell.")


@rule("code-blocks")
def test_code(answer):
    """Code blocks hold no claims, and the text between them does."""
    block = f"{FENCE}python\nrows[0]\n\nprint(rows)\n{FENCE}"
    expect_texts(answer, f"It rose.\n{block}\nIt fell.\n{block}", "It rose.", "It fell.")
    expect_texts(
        answer, f"  {FENCE}\n  x = 1\n  {FENCE} end\n{FENCE}sh\n{FENCE}\nIt rose.", "It rose."
    )
    expect_texts(answer, f"{FENCE}c++ -O2\nx = 1\n{FENCE} end\nIt rose.", "It rose.")


@rule("code-blocks")
def test_comments_in_code(answer):
    """A comment in a code block is no heading."""
    expect_texts(answer, f"{FENCE}\n# gaps\n{FENCE}\nIt rose.", "It rose.")
    expect_texts(answer, f"## Gaps\n{FENCE}\n# query\n{FENCE}\nNo data.")


@rule("code-blocks")
def test_stray_fence(answer):
    """A fence that is never closed, or that stands inside a line, hides nothing."""
    expect_texts(answer, f"{FENCE}\nx = 1\n{FENCE}\n{FENCE}\nIt rose.", "It rose.")
    expect_texts(answer, f"{FENCE} It rose.\nIt fell.", f"{FENCE} It rose.", "It fell.")
    lines = [f"Type {FENCE} first.", "It rose.", f"Type {FENCE} last."]
    expect_texts(answer, "\n".join(lines), *lines)
    expect_texts(answer, f"{FENCE}\nx = '{FENCE}'\ny = 2\n{FENCE}\nIt rose.", "It rose.")


@rule("abbreviations")
def test_abbreviations(answer):
    """The dots of e.g., i.e. and vs. end no sentence."""
    sentence = "Some (e.g. Acme) left, i.e. 5% vs. 3% [s1]."
    expect_texts(answer, f"{sentence} It fell.", sentence, "It fell.")


@rule("abbreviations")
def test_whole_words(answer):
    """A word that only ends like an abbreviation still ends its sentence."""
    sentences = ["We asked the devs.", "See file.g.", "Open api.e.", "It is 5 vs. 3."]
    expect_texts(answer, " ".join(sentences), *sentences)


@rule("abbreviations")
def test_other_abbreviations(answer):
    """Other abbreviations, and these three in upper case, still end a sentence."""
    sentences = ["It is 5 vs. 3 in VS.", "Ask E.G.", "We saw fees, bugs etc.", "It fell."]
    expect_texts(answer, " ".join(sentences), *sentences)


@rule("any-script")
def test_ids_of_any_script(answer):
    """An id may be in any script, after a stop too."""
    hint = "[A-Za-z0-9] is ASCII only. In a pattern, \\w is any letter or digit, and _."
    report = "It rose [résumé-2, 報告]. It fell. [報告] It held."
    expect_citations(answer, report, ["résumé-2", "報告"], ["報告"], [], hint=hint)
    expect_unknown(answer, report, {"報告"}, ["résumé-2"])
