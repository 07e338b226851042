"""Checks for memory-store. Each uses only the signatures of its own level and earlier ones."""

from agent_drills.checking import call, expect, expect_raises, forget_calls, rule
from agent_drills_challenges.manual_clock import ManualClock

USER = "user-1"
OTHER = "user-2"
LOOK_ALIKES = (OTHER, "user-12", "User-1")
YEAR = 365 * 24 * 3600
MOMENT = 1 / 64  # Floats add this up exactly, and rounding changes it.


def store_of(answer, **texts):
    """A new store, in which USER has these memories, put in this order."""
    forget_calls()
    store = call(answer.AgentMemoryStore)
    for key, text in texts.items():
        call(store.put, USER, key, text)
    return store


def timed_store(answer, now=1000.0):
    forget_calls()
    clock = ManualClock(now)
    return call(answer.AgentMemoryStore, clock=clock), clock


def expect_text(store, key, text, user=USER, hint=""):
    expect(call(store.get, user, key)).equals(text, hint=hint)


def expect_keys(store, keys, user=USER, hint=""):
    expect(call(store.list_keys, user)).equals(keys, hint=hint)


def expect_ranked(store, query, keys, hint="", **options):
    expect(call(store.search, USER, query, **options)).equals(keys, hint=hint)


def expect_found(store, query, keys, user=USER, hint=""):
    found = call(store.search, user, query)
    expect(found).is_a(list)
    expect(sorted(found), "the keys found, sorted,").equals(keys, hint=hint)


@rule("put-get")
def test_put_and_get(answer):
    """Each text comes back as it was put, as often as it is asked for."""
    store = store_of(answer, home=" Lives in Oslo\n", diet="Is vegetarian")
    expect_text(store, "home", " Lives in Oslo\n")
    expect_text(store, "diet", "Is vegetarian")
    expect_text(store, "diet", "Is vegetarian")


@rule("put-get")
def test_missing(answer):
    """An unknown user or key gives None."""
    expect_text(store_of(answer), "home", None)
    expect_text(store_of(answer, home="Oslo"), "diet", None)


@rule("put-get")
def test_overwrite(answer):
    """A second put replaces the text, even with an empty one."""
    store = store_of(answer, home="Oslo")
    for text in ("Bergen", ""):
        call(store.put, USER, "home", text)
        expect_text(store, "home", text)


@rule("put-get")
def test_no_limits(answer):
    """A text may be long, and a user may have many memories."""
    long = "word " * 4000 + "end"
    expect_text(store_of(answer, diary=long), "diary", long)
    expect_text(store_of(answer, **{f"note-{n}": "Tea" for n in range(120)}), "note-0", "Tea")


@rule("delete-list")
def test_delete(answer):
    """delete removes one memory, even an empty one, and says whether it was there."""
    for text in ("Oslo", ""):
        store = store_of(answer, home=text, diet="Is vegetarian")
        expect(call(store.delete, USER, "home")).equals(True)
        expect_text(store, "home", None)
        expect(call(store.delete, USER, "home")).equals(False)
        expect_keys(store, ["diet"])


@rule("delete-list")
def test_unknown_user(answer):
    """An unknown user has nothing to delete or list, even after a get."""
    store = store_of(answer)
    expect(call(store.delete, USER, "home")).equals(False)
    expect_keys(store, [])
    call(store.get, USER, "home")
    expect_keys(store, [])


@rule("delete-list")
def test_sorted_keys(answer):
    """Each key is listed once, in sorted order, in a list that the caller may change."""
    store = store_of(answer, home="Oslo", Work="Nurse", diet="", _pet="Cat")
    call(store.put, USER, "home", "Bergen")
    keys = call(store.list_keys, USER)
    expect(keys).equals(["Work", "_pet", "diet", "home"])
    keys.clear()
    expect_keys(store, ["Work", "_pet", "diet", "home"], hint="The first list was emptied.")


@rule("separate")
def test_separate_users(answer):
    """Two users may use one key, and neither sees or deletes the other's memory."""
    store = store_of(answer, home="Oslo", diet="Is vegetarian")
    call(store.put, OTHER, "home", "Lima")
    expect_text(store, "home", "Oslo")
    expect_keys(store, ["home"], OTHER)
    call(store.delete, USER, "home")
    expect_text(store, "home", "Lima", OTHER)


@rule("separate")
def test_similar_names(answer):
    """Users and keys that look alike, or would when joined, are different."""
    pairs = [((f"a{mark}b", "c"), ("a", f"b{mark}c")) for mark in ("", *":/._-| ")]
    pairs += [(("a", "k"), ("A", "k")), (("a", "k"), ("a", "K")), (("a", "k"), ("", "k"))]
    for first, (user, key) in pairs:
        store = store_of(answer)
        call(store.put, *first, "private")
        expect_text(store, key, None, user)
        expect_keys(store, [first[1]] if user == first[0] else [], user)


@rule("separate")
def test_separate_stores(answer):
    """A new store is empty, and leaves an older one as it was."""
    first = store_of(answer, home="Oslo")
    expect_text(call(answer.AgentMemoryStore), "home", None)
    expect_text(first, "home", "Oslo")


@rule("matching")
def test_any_word(answer):
    """One shared word is enough, and a memory with none is left out."""
    store = store_of(answer, home="lives in oslo", trip="likes the train", pet="has a cat")
    expect_found(store, "oslo train", ["home", "trip"])
    expect_found(store, "the", ["trip"], hint="A common word is a word too.")
    for query in ("ferry", "", "?!"):
        expect_found(store, query, [])


@rule("matching")
def test_whole_words(answer):
    """Parts of words do not match, and nor do keys."""
    store = store_of(answer, work="is training", cat="has a pet", room="room 12b")
    for query in ("train", "cat", "12"):
        expect_found(store, query, [])
    expect_found(store, "12b", ["room"])


@rule("matching")
def test_short_and_joined_words(answer):
    """One letter is a word, and an underscore does not split one."""
    store = store_of(answer, work="writes C", login="logs in as night_owl")
    expect_found(store, "c", ["work"])
    expect_found(store, "owl", [])


@rule("matching")
def test_case_and_punctuation(answer):
    """Letter case and punctuation do not matter, in any script."""
    for text, query in (("Oslo, Norway.", "OSLO?"), ("Straße", "STRASSE"), ("ΑΘΉΝΑ", "Αθήνα")):
        expect_found(store_of(answer, home=text), query, ["home"])
        expect_found(store_of(answer, home=query), text, ["home"])


@rule("matching")
def test_present_text(answer):
    """A search sees neither replaced texts nor deleted memories."""
    store = store_of(answer, home="oslo", trip="oslo")
    expect_found(store, "oslo", ["home", "trip"])
    call(store.put, USER, "home", "bergen")
    call(store.delete, USER, "trip")
    expect_found(store, "oslo", [])
    expect_found(store, "bergen", ["home"])


@rule("matching")
def test_own_memories(answer):
    """A search finds nothing of another user's."""
    store = store_of(answer, home="oslo")
    expect_found(store, "oslo", [], OTHER)
    for other in LOOK_ALIKES:
        call(store.put, other, "trip", "oslo")
    expect_found(store, "oslo", ["home"])


@rule("ranking")
def test_more_words_first(answer):
    """The memory with the most words of the query comes first."""
    store = store_of(answer, two="oslo train", three="the night train to oslo", one="train")
    expect_ranked(store, "night train oslo", ["three", "two", "one"])
    query = "cheap quiet night train north from oslo"
    store = store_of(answer, seven=query, six=query.removeprefix("cheap "))
    expect_ranked(store, query, ["seven", "six"])


@rule("ranking")
def test_repeated_words(answer):
    """A word counts once, however often the text or the query repeats it."""
    store = store_of(answer, two="oslo train", one="tea tea tea")
    expect_ranked(store, "oslo train tea", ["two", "one"])
    expect_ranked(store, "oslo train tea tea tea", ["two", "one"])


@rule("ranking")
def test_newest_first(answer):
    """Among equals the last one put comes first, and reading changes nothing."""
    store = store_of(answer, b="tea", c="green tea", a="tea with milk")
    call(store.get, USER, "b")
    call(store.list_keys, USER)
    expect_ranked(store, "tea", ["a", "c", "b"])
    expect_ranked(store, "tea", ["a", "c", "b"])


@rule("ranking")
def test_put_again(answer):
    """Putting a key again makes it the newest, even with the same text."""
    store = store_of(answer, a="tea", b="tea", c="tea")
    call(store.put, USER, "a", "green tea")
    expect_ranked(store, "tea", ["a", "c", "b"], "A dict keeps the place of a key that it has.")
    call(store.put, USER, "b", "tea")
    expect_ranked(store, "tea", ["b", "a", "c"])


@rule("ranking")
def test_newest_after_deletes(answer):
    """A memory that is put after some deletes is still the newest."""
    store = store_of(answer, a="tea", b="tea", c="tea")
    call(store.delete, USER, "a")
    call(store.delete, USER, "b")
    call(store.put, USER, "d", "tea")
    expect_ranked(store, "tea", ["d", "c"])


@rule("ranking")
def test_limit(answer):
    """Only the best are returned: five, unless limit says otherwise."""
    for options, keys in (({}, "cfedb"), ({"limit": 2}, "cf"), ({"limit": 9}, "cfedba")):
        store = store_of(answer, a="tea", b="tea", c="green tea", d="tea", e="tea", f="tea")
        expect_ranked(store, "green tea", list(keys), **options)
    expect_ranked(store_of(answer, a="tea"), "tea", [], limit=0)
    keys = [f"note-{n}" for n in range(25)]
    found = call(store_of(answer, **dict.fromkeys(keys, "tea")).search, USER, "tea", limit=30)
    expect(len(found), "the number of keys found").equals(25)


@rule("expiry")
def test_moment_of_expiry(answer):
    """A memory lasts until just before its ttl has passed, however often it is read."""
    for ttl, moment in ((10.5, 0.25), (3 * MOMENT, MOMENT), (2 * YEAR, 1)):
        store, clock = timed_store(answer)
        clock.advance(100)
        call(store.put, USER, "place", "airport", ttl=ttl)
        clock.advance(ttl - moment)
        expect_text(store, "place", "airport")
        clock.advance(moment)
        expect_text(store, "place", None)


@rule("expiry")
def test_zero_and_none(answer):
    """A ttl of 0 expires at once, and no ttl never does."""
    for now in (1000.0, 0):
        store, clock = timed_store(answer, now)
        call(store.put, USER, "place", "airport", ttl=0)
        expect_text(store, "place", None, hint="A ttl of 0 is not the same as None.")
        call(store.put, USER, "home", "oslo")
        call(store.put, USER, "diet", "vegetarian", ttl=None)
        clock.advance(50 * YEAR)
        expect_keys(store, ["diet", "home"])


@rule("expiry")
def test_gone_everywhere(answer):
    """Whichever method meets an expired memory first, it is gone."""
    for method, arguments, result in (
        ("list_keys", (), ["home"]),
        ("search", ("oslo", 1), ["home"]),
        ("delete", ("place",), False),
    ):
        store, clock = timed_store(answer)
        call(store.put, USER, "home", "oslo")
        call(store.put, USER, "place", "oslo airport", ttl=10)
        call(store.put, USER, "plan", "leave oslo", ttl=5)
        clock.advance(10)
        expect(call(getattr(store, method), USER, *arguments)).equals(result)


@rule("expiry")
def test_put_replaces_lifetime(answer):
    """A second put replaces the lifetime: by a longer one, a shorter one or none."""
    for first, second, text in (
        (10, 30, "hotel"),
        (90, 5, None),
        (90, 0, None),
        (10, None, "hotel"),
    ):
        store, clock = timed_store(answer)
        call(store.put, USER, "place", "airport", ttl=first)
        clock.advance(5)
        call(store.put, USER, "place", "hotel", ttl=second)
        clock.advance(29)
        expect_text(store, "place", text)


@rule("expiry")
def test_order_on_a_still_clock(answer):
    """The last put is the newest, even if the clock has not moved or it expires sooner."""
    store, _ = timed_store(answer)
    for key, ttl in (("b", None), ("c", 10), ("a", 20)):
        call(store.put, USER, key, "tea", ttl=ttl)
    expect_ranked(store, "tea", ["a", "c", "b"], "Two puts can have the same time.")


@rule("renew")
def test_renew_from_now(answer):
    """The new lifetime runs from now, whatever the old one was."""
    for old, text in ((10, "airport"), (90, ""), (None, "airport")):
        store, clock = timed_store(answer)
        call(store.put, USER, "place", text, ttl=old)
        clock.advance(5)
        expect(call(store.renew, USER, "place", 20.5)).equals(True)
        clock.advance(20.25)
        expect_text(store, "place", text)
        clock.advance(0.25)
        expect_text(store, "place", None)


@rule("renew")
def test_renew_zero_and_none(answer):
    """Renewing with None keeps a memory for ever, and with 0 ends it."""
    store, clock = timed_store(answer)
    call(store.put, USER, "place", "airport", ttl=10)
    expect(call(store.renew, USER, "place", None)).equals(True)
    clock.advance(YEAR)
    expect_text(store, "place", "airport")
    expect(call(store.renew, USER, "place", 0)).equals(True)
    expect_text(store, "place", None)


@rule("renew")
def test_renew_missing(answer):
    """A missing or expired memory cannot be renewed."""
    store, clock = timed_store(answer)
    expect(call(store.renew, USER, "place", 10)).equals(False)
    call(store.put, USER, "place", "airport", ttl=10)
    clock.advance(10)
    expect(call(store.renew, USER, "place", 10)).equals(False)
    expect_keys(store, [])


@rule("renew")
def test_renew_keeps_rank(answer):
    """Renewing does not make a memory newer."""
    store = store_of(answer, old="tea", new="tea")
    call(store.renew, USER, "old", YEAR)
    expect_ranked(store, "tea", ["new", "old"])


@rule("rollback")
def test_snapshot_ids(answer):
    """Each store numbers its snapshots from 1, and goes on counting after a rollback."""
    for _ in range(2):
        store = store_of(answer)
        expect(call(store.snapshot)).equals(1)
        expect(call(store.snapshot)).equals(2)
        call(store.rollback, 1)
        expect(call(store.snapshot)).equals(3)


@rule("rollback")
def test_undoes_changes(answer):
    """A rollback undoes a replacement, a delete, a new key and a new user."""
    for method, *arguments in (
        ("put", USER, "home", "bergen"),
        ("delete", USER, "home"),
        ("put", USER, "trip", "bergen"),
        ("put", OTHER, "home", "lima"),
    ):
        store = store_of(answer, home="oslo")
        saved = call(store.snapshot)
        call(getattr(store, method), *arguments)
        call(store.rollback, saved)
        expect_text(store, "home", "oslo")
        expect_keys(store, ["home"])
        expect_keys(store, [], OTHER)


@rule("rollback")
def test_search_after_rollback(answer):
    """A search sees the restored texts in their old order, and a later put is newer."""
    store = store_of(answer, b="tea", a="milk")
    for _ in range(2):
        call(store.put, USER, "a", "tea")
    saved = call(store.snapshot)
    call(store.put, USER, "b", "coffee")
    call(store.rollback, saved)
    call(store.put, USER, "c", "tea")
    expect_ranked(store, "tea", ["c", "a", "b"])
    expect_ranked(store, "coffee", [])


@rule("rollback")
def test_unknown_snapshot(answer):
    """An unknown id raises KeyError, and the memories stay."""
    for unknown in (2, 0, -1):
        store = store_of(answer, home="oslo")
        call(store.snapshot)
        call(store.put, USER, "home", "bergen")
        with expect_raises(KeyError):
            call(store.rollback, unknown)
        expect_text(store, "home", "bergen")


@rule("reusable")
def test_restore_twice(answer):
    """Changes after a rollback do not reach the snapshot."""
    store = store_of(answer, home="oslo")
    saved = call(store.snapshot)
    call(store.rollback, saved)
    call(store.put, USER, "home", "bergen")
    call(store.rollback, saved)
    expect_text(store, "home", "oslo", hint="Copy at the rollback too.")


@rule("reusable")
def test_forward_again(answer):
    """A later snapshot can be restored after an earlier one, even an empty one."""
    store = store_of(answer)
    empty = call(store.snapshot)
    call(store.put, USER, "home", "oslo")
    later = call(store.snapshot)
    call(store.rollback, empty)
    expect_text(store, "home", None)
    call(store.rollback, later)
    expect_text(store, "home", "oslo")


@rule("reusable")
def test_many_snapshots(answer):
    """The first of many snapshots can still be restored."""
    store = store_of(answer, home="oslo")
    first = call(store.snapshot)
    call(store.put, USER, "home", "bergen")
    for _ in range(30):
        call(store.snapshot)
    call(store.rollback, first)
    expect_text(store, "home", "oslo")


@rule("reusable")
def test_renew_leaves_snapshot(answer):
    """Renewing a memory does not reach the snapshot, before a rollback or after one."""
    store = store_of(answer, home="oslo")
    saved = call(store.snapshot)
    for _ in range(2):
        call(store.renew, USER, "home", 0)
        call(store.rollback, saved)
        expect_text(store, "home", "oslo", hint="The snapshot may share a record with the store.")


@rule("time-left")
def test_time_left(answer):
    """Each rollback gives a memory the time that it had left at the snapshot."""
    store, clock = timed_store(answer)
    call(store.put, USER, "place", "airport", ttl=60)
    clock.advance(39.5)
    saved = call(store.snapshot)
    for wait in (500, 7):
        clock.advance(wait)
        call(store.rollback, saved)
        clock.advance(20.25)
        expect_text(store, "place", "airport", hint="It had 20.5 seconds left at the snapshot.")
        clock.advance(0.25)
        expect_text(store, "place", None, hint="It had 20.5 seconds left at the snapshot.")


@rule("time-left")
def test_snapshot_leaves_lifetimes(answer):
    """Taking a snapshot changes no lifetime in the store."""
    store, clock = timed_store(answer)
    call(store.put, USER, "place", "airport", ttl=60)
    call(store.snapshot)
    clock.advance(59)
    expect_text(store, "place", "airport")
    clock.advance(1)
    expect_text(store, "place", None)


@rule("time-left")
def test_expired_and_lasting(answer):
    """What had expired at the snapshot stays gone, and what had no ttl still has none."""
    for wait in (0, YEAR):
        store, clock = timed_store(answer)
        call(store.put, USER, "home", "oslo")
        call(store.put, USER, "place", "airport", ttl=10)
        clock.advance(10)
        call(store.rollback, call(store.snapshot))
        clock.advance(wait)
        expect_keys(store, ["home"])


@rule("erase-user")
def test_erase(answer):
    """An erased user's memories are gone, and no snapshot brings them back."""
    store = store_of(answer, home="oslo")
    call(store.put, OTHER, "home", "lima")
    snapshots = [call(store.snapshot), call(store.snapshot)]
    call(store.erase_user, USER)
    expect_keys(store, [])
    for saved in snapshots:
        call(store.rollback, saved)
        expect_found(store, "oslo", [])
        expect_keys(store, ["home"], OTHER)


@rule("erase-user")
def test_erase_nobody_else(answer):
    """A user with a similar name stays, and so does a key that is the erased name."""
    for other in LOOK_ALIKES:
        store = store_of(answer)
        call(store.put, other, USER, "a colleague")
        saved = call(store.snapshot)
        call(store.erase_user, USER)
        expect_keys(store, [USER], other)
        call(store.rollback, saved)
        expect_keys(store, [USER], other)


@rule("erase-user")
def test_erase_from_snapshot_alone(answer):
    """A user who is only in a snapshot is erased too, and can start afresh."""
    store = store_of(answer)
    empty = call(store.snapshot)
    call(store.put, USER, "home", "oslo")
    saved = call(store.snapshot)
    call(store.rollback, empty)
    call(store.erase_user, USER)
    call(store.rollback, saved)
    expect_keys(store, [])
    call(store.put, USER, "diet", "vegetarian")
    call(store.rollback, call(store.snapshot))
    expect_keys(store, ["diet"])
