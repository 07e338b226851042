"""The loop: ask the model, run the tools that it calls, and repeat until it answers."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field

from helpdesk.cache import Cache
from helpdesk.errors import Refused, Unavailable
from helpdesk.history import recent
from helpdesk.messages import Message, Model, from_assistant, from_customer, from_tools, tokens
from helpdesk.prompt import SYSTEM_PROMPT
from helpdesk.retry import Retry
from helpdesk.shop import Customer, Shop
from helpdesk.toolbox import Toolbox
from helpdesk.tracing import Note, Tracer

HANDOVER = "Sorry, I cannot finish this. Someone from our team will write to you."
MAX_STEPS = 8


@dataclass
class Chat:
    customer: Customer
    messages: list[Message] = field(default_factory=list, repr=False)


class Agent:
    def __init__(
        self,
        model: Model,
        shop: Shop,
        *,
        max_tokens: int = 400,
        clock: Callable[[], float] = time.time,
        sleep: Callable[[float], object] = time.sleep,
    ) -> None:
        self.tracer = Tracer(clock)
        self._model = model
        self._max_tokens = max_tokens
        self._retry = Retry(sleep)
        self._toolbox = Toolbox(shop, Cache(clock), self._retry)

    def reply(self, chat: Chat, text: str) -> str:
        """Take one turn: the answer to what the customer wrote, or else `HANDOVER`."""
        customer = chat.customer
        note = self.tracer.about(customer.id)
        if not chat.messages:
            note("opened", country=customer.country, postcode=customer.postcode, plan=customer.plan)
        note("customer", text=text)
        chat.messages.append(from_customer(text))
        try:
            answer = self._work_out_answer(chat, note)
        except (Refused, Unavailable) as error:
            note("gave_up", error=str(error))
            answer = HANDOVER
        note("answer", text=answer)
        chat.messages.append(from_assistant(answer))
        return answer

    def _work_out_answer(self, chat: Chat, note: Note) -> str:
        for _ in range(MAX_STEPS):
            reply = self._ask_model(chat, note)
            if not (calls := reply.get("calls")):
                return reply["text"]
            results = []
            for call in calls:
                note("call", **call)
                results.append(self._toolbox.run(call, chat.customer, note))
                note("result", **results[-1])
            chat.messages += [reply, from_tools(results)]
        raise Refused(f"The model gave no answer in {MAX_STEPS} steps.")

    def _ask_model(self, chat: Chat, note: Note) -> Message:
        sent = recent(chat.messages, self._max_tokens)
        note("request", messages=len(sent), of=len(chat.messages), tokens=tokens(sent))
        return self._retry(lambda: self._model(SYSTEM_PROMPT, sent), note)
