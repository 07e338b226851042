"""The assistant's notebook in a real JupyterLab, by keyboard."""

import pytest
from playwright.sync_api import expect

from support.model_servers import Hang, Say, serve
from support.tours import interrupt, open_cells, restart, wait_for

pytestmark = pytest.mark.xdist_group("browser")

# As the notebooks of the first release have it.
IMPORT = "from agent_drills.agents.notebook.assistant import AssistantChat\n"


def test_a_learner_chats_with_their_own_part_in_place(lab, page, catalog):
    answers = lab.workspace / "for_the_assistant"
    answers.mkdir()
    (answers / "loop.py").write_text(catalog["agent-loop"].reference, encoding="utf-8")
    (answers / "assistant.ipynb").write_bytes((lab.workspace / "assistant.ipynb").read_bytes())
    notebook = lab.open(page, "for_the_assistant/assistant.ipynb")
    notebook.run(notebook.cell("AssistantChat(mine="))
    chat = page.locator(".drills-chat")
    expect(chat).to_contain_text("1 of 8 parts are yours")

    chat.get_by_role("textbox").focus()
    page.keyboard.type("What is 6 * 7?\n")
    expect(chat.get_by_role("log")).to_contain_text("6 * 7 = 42")
    expect(chat.get_by_role("log")).to_contain_text("your agent-loop")

    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(chat.get_by_role("log")).to_be_empty()


def test_an_interrupted_message_is_kept_and_can_be_sent_again(lab, page):
    with serve("openai", [Hang(), Say("Hello again."), Say("{}")]) as server:
        code = f"{IMPORT}AssistantChat(None, {server.model_name!r}, {server.url!r})"
        notebook = open_cells(lab, page, "interrupted_chat.ipynb", code)
        notebook.run(notebook.cell("AssistantChat("))
        chat = page.locator(".drills-chat")
        chat.get_by_role("textbox").fill("Who is there?")
        page.keyboard.press("Enter")
        wait_for(page, lambda: server.requests)

        interrupt(page)

        expect(chat.get_by_role("log")).to_contain_text("interrupted. To go on, send the message")
        expect(chat.get_by_role("textbox")).to_have_value("Who is there?")
        chat.get_by_role("button", name="Send").click()
        expect(chat.get_by_role("log")).to_contain_text("Hello again.")
        expect(chat.get_by_role("textbox")).to_have_value("")


def test_after_a_restart_it_says_which_cell_to_run_and_keeps_the_text(lab, page):
    notebook = open_cells(lab, page, "restarted_chat.ipynb", f"{IMPORT}AssistantChat(None)")
    notebook.run(notebook.cell("AssistantChat("))
    chat = page.locator(".drills-chat")
    expect(chat).to_be_visible()
    restart(notebook)

    chat.get_by_role("textbox").fill("What is 6 * 7?")
    page.keyboard.press("Enter")

    expect(chat.get_by_role("alert")).to_contain_text("run the cell above")
    expect(chat.get_by_role("textbox")).to_have_value("What is 6 * 7?")
    notebook.cell("AssistantChat(").locator(".cm-content").click()
    page.keyboard.press("Control+Enter")
    expect(chat.locator(".dc-silence")).to_be_hidden()
    chat.get_by_role("button", name="Send").click()
    expect(chat.get_by_role("log")).to_contain_text("6 * 7 = 42")

    notebook.save()
    restart(notebook)
    page.reload()
    gone = page.get_by_text("model not found")
    expect(gone).to_have_css("font-size", "0px")
    assert "restarted" in gone.evaluate("node => getComputedStyle(node, '::after').content")
