"""A run's OpenTelemetry spans: one for each node, model call and tool call, kept in its home."""

import json
from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Literal

from opentelemetry.sdk.trace import ReadableSpan, SpanLimits, TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor, SpanExporter, SpanExportResult
from opentelemetry.sdk.trace.sampling import ALWAYS_ON
from opentelemetry.trace import Span, StatusCode

from agent_drills.agents.research.environment import without_variables
from agent_drills.agents.research.storage.home import Home

Operation = Literal["chat", "execute_tool"]


class Trace:
    """Has a provider of its own, so a program's global tracing neither sees nor alters it."""

    def __init__(self, home: Home, run_id: str) -> None:
        # These spans are the run's own record and are sent nowhere, so no OTEL_ variable cuts them.
        whole = SpanLimits(
            max_span_attributes=SpanLimits.UNSET, max_span_attribute_length=SpanLimits.UNSET
        )
        with without_variables("OTEL_SDK_DISABLED"):
            provider = TracerProvider(sampler=ALWAYS_ON, shutdown_on_exit=False, span_limits=whole)
        # A batch would be lost when the process is killed.
        provider.add_span_processor(SimpleSpanProcessor(_HomeExporter(home, run_id)))
        self._tracer = provider.get_tracer(__name__)

    def node(self, name: str, step: str) -> AbstractContextManager[Span]:
        return self._tracer.start_as_current_span(name, attributes={"research.step": step})

    def call(self, operation: Operation, target: str, step: str) -> AbstractContextManager[Span]:
        """Named as OpenTelemetry's conventions for generative AI ask."""
        attributes: dict[str, str | int] = {
            "research.step": step,
            "gen_ai.operation.name": operation,
        }
        if operation == "chat":
            attributes["gen_ai.request.model"] = target
        else:
            attributes |= {"gen_ai.tool.name": target, "research.cost_cents": 0}
        return self._tracer.start_as_current_span(f"{operation} {target}", attributes=attributes)


class _HomeExporter(SpanExporter):
    def __init__(self, home: Home, run_id: str) -> None:
        self._home, self._run_id = home, run_id

    def export(self, spans: Sequence[ReadableSpan]) -> SpanExportResult:
        for span in spans:
            failed = span.status.status_code is StatusCode.ERROR
            self._home.query(
                "INSERT INTO spans VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                self._run_id,
                f"{span.context.span_id:016x}",
                f"{span.parent.span_id:016x}" if span.parent else None,
                span.name,
                span.start_time,
                span.end_time,
                json.dumps(dict(span.attributes or {})),
                span.status.description if failed else None,
            )
        return SpanExportResult.SUCCESS
