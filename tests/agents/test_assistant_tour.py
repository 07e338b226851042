"""The assistant's notebook, without a browser."""

import sys

from bs4 import BeautifulSoup

from agent_drills.agents.notebook.assistant import AssistantChat


def shown(chat):
    state = chat.get_state()
    return BeautifulSoup(state["_page"] + "".join(state["_exchanges"]), "html.parser")


def test_my_parts_are_marked_in_words_in_both_forms(catalog, tmp_path):
    (tmp_path / "loop.py").write_text(catalog["agent-loop"].reference, encoding="utf-8")
    chat = AssistantChat(tmp_path)
    assert "answers (your agent-loop)" in chat.ask("What is 6 * 7?")
    assert "5 agent-loop yours 6 semantic-router reference" in " ".join(repr(chat).split())
    (marked,) = shown(chat).select("g.da-mine")
    assert "agent-loop" in marked.text
    assert "yours" in marked.text


def test_messages_and_documents_stay_text(tmp_path):
    (tmp_path / "a.md").write_text("Bees <img src=x> hum & buzz.", encoding="utf-8")
    chat = AssistantChat(None, docs=tmp_path)
    assert "Bees <img src=x> hum & buzz." in chat.ask("<b>Bees</b> hum?")
    assert not shown(chat).select("img, b")
    assert "Bees <img src=x> hum & buzz." in shown(chat).text


def test_a_missing_extra_is_shown_and_not_raised(monkeypatch):
    monkeypatch.setitem(sys.modules, "openai", None)
    chat = AssistantChat(None, model="openai:any")
    for text in (repr(chat), chat.ask("Hello"), shown(chat).select_one("[role=alert]").text):
        assert 'pip install ".[agents]"' in text


def test_a_message_that_fails_is_shown_and_the_chat_goes_on():
    chat = AssistantChat(None)
    assert chat.ask(" ") == "No reply. The message is empty."
    assert "= 42" in chat.ask("6 * 7")
