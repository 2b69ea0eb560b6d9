"""LangChain keeps the order of a turn's calls, and goes on when one of them never runs."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import rootbound.deepagents
import rootbound.langchain
from deepagents import create_deep_agent
from deepagents.backends import CompositeBackend, StateBackend
from langchain.agents import create_agent
from langchain.agents.middleware import AgentMiddleware, HumanInTheLoopMiddleware
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode
from langgraph.types import Command
from support import PNG, eventually, writers_held_up

COPY = ("copy_file", {"source": "a", "destination": "a.bak"})
WRITE = ("write_file", {"path": "a", "content": "new"})
READ = ("read_file", {"path": "a"})
DELETE = ("delete_file", {"path": "a"})
TASK = {"messages": [("user", "Go")]}
THREAD = {"configurable": {"thread_id": "1"}}


def message_with(calls):
    numbered = [{"name": name, "args": args, "id": str(index)} for index, (name, args) in enumerate(calls)]
    return AIMessage("", tool_calls=numbered)


class OneTurn(BaseChatModel):
    calls: list
    _llm_type = property(lambda _: "scripted")

    def bind_tools(self, tools, **_):
        return self

    def _generate(self, messages, *_, **__):
        message = message_with(self.calls) if messages[-1].type == "human" else AIMessage("Done")
        return ChatResult(generations=[ChatGeneration(message=message)])


class SlowCopies(BaseCallbackHandler):
    """Holds each copy back before it reaches its tool, so that later calls get there first."""

    def on_tool_start(self, serialized, *_, **__):
        if serialized["name"] == "copy_file":
            time.sleep(0.3)


class NoDeletes(AgentMiddleware):
    def wrap_tool_call(self, request, handler):
        return self.refusal(request.tool_call) or handler(request)

    async def awrap_tool_call(self, request, handler):
        return self.refusal(request.tool_call) or await handler(request)

    def refusal(self, call):
        return call["name"] == "delete_file" and ToolMessage("Refused", tool_call_id=call["id"])


@pytest.fixture(autouse=True)
def setting(root, monkeypatch):
    monkeypatch.setenv("LANGSMITH_TRACING", "false")
    (root / "a").write_text("old")


@pytest.fixture
def tools(files):
    return rootbound.langchain.tools(files)


@pytest.fixture(params=["invoke", "ainvoke"])
def run(request):
    """Runs a graph, and returns the tools' answers in the order of the calls."""

    def run(graph, task=TASK, **config):
        config = {"callbacks": [SlowCopies()], **config}
        state = getattr(graph, request.param)(task, config)
        if request.param == "ainvoke":
            state = asyncio.run(state)
        answers = [message for message in state["messages"] if message.type == "tool"]
        return [answer.text for answer in sorted(answers, key=lambda answer: int(answer.tool_call_id))]

    return run


def test_a_tool_node_keeps_the_order(tools, run, root):
    graph = StateGraph(MessagesState).add_node("tools", ToolNode(tools)).add_edge(START, "tools").compile()
    assert run(graph, {"messages": [message_with([COPY, WRITE, READ])]})[-1] == "new"
    assert (root / "a.bak").read_text() == "old"


@pytest.mark.parametrize("threads", [1, 2])
def test_a_turn_may_have_more_calls_than_threads(threads, tools, run, root, caplog):
    appends = [("write_file", {"path": "a", "content": digit, "mode": "append"}) for digit in "0123456789"]
    agent = create_agent(OneTurn(calls=[COPY, *appends, READ]), tools)
    assert run(agent, max_concurrency=threads)[-1] == "old0123456789"
    assert (root / "a.bak").read_text() == "old" and not caplog.records


def test_failed_and_foreign_calls_hold_nothing_up(tools, run, root, caplog):
    @tool
    def watch():
        """Ends only once the turn's later write has run."""
        eventually(lambda: (root / "a").read_text() == "new")
        return "Seen"

    offered = [watch, *(tool for tool in tools if tool.name != "delete_file")]
    calls = [("watch", {}), DELETE, ("write_file", {"pth": "a"}), COPY, WRITE]
    seen, unknown, invalid, _, _ = run(create_agent(OneTurn(calls=calls), offered))
    assert seen == "Seen" and "not a valid tool" in unknown and invalid.startswith("invalid-argument")
    assert (root / "a.bak").read_text() == "old" and not caplog.records


def test_a_call_that_a_reviewer_rejects_holds_nothing_up(tools, run, root, caplog):
    review = HumanInTheLoopMiddleware({"delete_file": True, "copy_file": True})
    model = OneTurn(calls=[DELETE, COPY, WRITE, READ])
    agent = create_agent(model, tools, middleware=[review], checkpointer=InMemorySaver())
    assert run(agent, **THREAD) == []
    decisions = Command(resume={"decisions": [{"type": "reject"}, {"type": "approve"}]})
    assert run(agent, decisions, **THREAD)[-1] == "new"
    assert (root / "a.bak").read_text() == "old" and not caplog.records


def test_a_call_that_middleware_answers_is_given_up_on(tools, run, root, caplog, monkeypatch):
    monkeypatch.setattr("rootbound._turns.ARRIVAL_SECONDS", 0.1)
    agent = create_agent(OneTurn(calls=[DELETE, WRITE]), tools, middleware=[NoDeletes()])
    assert run(agent)[0] == "Refused"
    assert (root / "a").read_text() == "new" and "goes ahead of ['0']" in caplog.text


def test_a_call_that_has_started_is_waited_for_without_a_limit(tools, run, root, monkeypatch):
    monkeypatch.setattr("rootbound._turns.ARRIVAL_SECONDS", 0.1)

    class LateReads(BaseCallbackHandler):
        def on_tool_start(self, serialized, *_, **__):
            if serialized["name"] == "read_file":
                eventually(is_waiting)

    agent = create_agent(OneTurn(calls=[WRITE, READ]), tools)
    with ThreadPoolExecutor() as pool:
        with writers_held_up(root) as is_waiting:
            answers = pool.submit(run, agent, callbacks=[LateReads()])
            eventually(is_waiting)
            time.sleep(1)
        assert answers.result()[-1] == "new"


def test_agents_that_share_a_sandbox_and_call_ids_keep_their_own_order(tools, run, root, caplog):
    def work(name):
        (root / name).write_text("old")
        copy = ("copy_file", {"source": name, "destination": f"{name}.bak"})
        run(create_agent(OneTurn(calls=[copy, ("write_file", {"path": name, "content": "new"})]), tools))
        return (root / f"{name}.bak").read_text(), (root / name).read_text()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, "bcdefghijk")) == [("old", "new")] * 10
    assert not caplog.records


def test_deep_agents_keep_their_own_order_past_calls_that_never_arrive(files, run, root, caplog):
    class SlowWrites(BaseCallbackHandler):
        def on_tool_start(self, serialized, *_, **__):
            time.sleep(0.3 if serialized["name"] == "write_file" else 0)

    def work(path):
        calls = [
            ("delete", {"file_path": path}),
            ("write_file", {"file_path": "/scratch/a", "content": "elsewhere"}),
            ("write_file", {"file_path": f"{path}.new", "content": "fresh"}),
            ("read_file", {"file_path": f"{path}.new"}),
        ]
        backend = CompositeBackend(rootbound.deepagents.Backend(files), {"/scratch/": StateBackend()})
        review = {"interrupt_on": {"delete": True}, "checkpointer": InMemorySaver()}
        agent = create_deep_agent(OneTurn(calls=calls), backend=backend, **review)
        run(agent, **THREAD)
        rejection = Command(resume={"decisions": [{"type": "reject"}]})
        return run(agent, rejection, callbacks=[SlowWrites()], **THREAD)[-1]

    with ThreadPoolExecutor(3) as pool:
        assert ["fresh" in answer for answer in pool.map(work, ["/a", "/b", "/c"])] == [True] * 3
    assert (root / "a").exists() and not caplog.records


def test_a_cancelled_run_stops_its_waiting_calls(tools, root):
    agent = create_agent(OneTurn(calls=[COPY, WRITE, READ]), tools)

    async def cancel_and_run_again():
        with writers_held_up(root) as is_waiting:
            first = asyncio.create_task(agent.ainvoke(TASK))
            await asyncio.to_thread(eventually, is_waiting)
            first.cancel()
            await asyncio.wait([first])
            await asyncio.to_thread(eventually, lambda: not is_waiting())
        assert (root / "a").read_text() == "old"
        await agent.ainvoke(TASK)

    asyncio.run(cancel_and_run_again())
    assert [(root / name).read_text() for name in ["a.bak", "a"]] == ["old", "new"]


def test_a_trace_holds_only_the_models_arguments(tools, run):
    traced = []

    class Trace(BaseCallbackHandler):
        def on_tool_start(self, *_, inputs, **__):
            traced.append(inputs)

    run(create_agent(OneTurn(calls=[READ]), tools), callbacks=[Trace()])
    assert traced == [{"path": "a"}]


@pytest.mark.parametrize(("images", "kinds"), [(None, ["text"]), (True, ["text", "image"])])
def test_an_unknown_model_gets_an_image_only_on_request(images, kinds, files, root):
    (root / "a").write_bytes(PNG)
    agent = create_agent(OneTurn(calls=[READ]), rootbound.langchain.tools(files, images=images))
    assert [block["type"] for block in agent.invoke(TASK)["messages"][-2].content_blocks] == kinds


def test_a_tool_works_outside_a_graph(tools):
    [read_file] = [tool for tool in tools if tool.name == "read_file"]
    assert read_file.invoke({"path": "a"}) == asyncio.run(read_file.ainvoke({"path": "a"})) == "old"
