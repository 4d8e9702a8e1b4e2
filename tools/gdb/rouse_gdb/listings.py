"""The commands that list processes, channels and tasks."""

from __future__ import annotations

from typing import Iterator

from . import kernel
from .debugger import Value, command, kernel_view, state, table_print, text


def thread_doing(thread: Value) -> str:
    if state(thread["state"]) == "running":
        return f"running on hart {int(thread['hart']['index'])}"
    if state(thread["state"]) == "sleeping":
        return f'sleeping on "{text(thread["channel"]["name"])}"'
    return state(thread["state"])


def process_row(process: Value) -> tuple[object, ...]:
    call, parent = process["executor"]["call"], process["parent"]
    doing = "zombie" if state(process["state"]) == "zombie" else thread_doing(process["thread"])
    return (int(process["pid"]), int(parent["pid"]) if parent else "-", text(process["name"]),
            int(process["executor"]["task_count"]),
            doing + (f", in {text(call['future']['type']['name'])}" if call else ""))


@command("processes")
def processes_list(argument: str) -> None:
    """List processes and kernel threads, and what each is doing."""
    with kernel_view():
        rows = [process_row(process) for process in kernel.processes()]
        rows += [("-", "-", text(thread["name"]), "-", thread_doing(thread))
                 for thread in kernel.kernel_threads()]
        table_print("PID,PARENT,NAME,TASKS,STATE", rows, "There are no threads yet.")


def deadline(timer: Value) -> str:
    return f"due at {int(timer['node']['key']) / 1e6:.3f} ms"


def channels_in_use() -> Iterator[Value]:
    for thread in kernel.threads():
        if state(thread["state"]) == "sleeping":
            yield thread["channel"]
    for task in kernel.all_tasks():
        for future, _ in kernel.tree(task["future"]):
            yield from kernel.future_channels(future, task)


@command("channels")
def channels_list(argument: str) -> None:
    """List the channels that have waiters, with their wakers in order."""
    with kernel_view():
        for address, channel in {int(each): each for each in channels_in_use()}.items():
            print(f'"{text(channel["name"])}" at {address:#x}, '
                  f'under "{text(channel["lock"]["name"])}"')
            for waiter in kernel.items(channel["waiters"], "waiter", "link"):
                print(f"  {kernel.waker_name(waiter['waker'])}")
        timers = kernel.timers()
        print("timers" if timers else "No timer is pending.")
        for timer in timers:
            print(f"  {kernel.waker_name(timer['waker'])}, {deadline(timer)}")


def future_doing(future: Value, task: Value, timers: list[Value]) -> str:
    if future["result"] != kernel.PENDING:
        return f"done, result {int(future['result'])}"
    start, size = int(future), int(future["type"]["size"])
    notes = ["pending" if future["started"] else "not started"]
    notes += ["cancelled"] * bool(future["cancelled"])
    notes += [f'on "{text(channel["name"])}"' for channel in kernel.future_channels(future, task)]
    notes += [deadline(timer) for timer in timers if 0 <= int(timer) - start < size]
    return ", ".join(notes)


@command("tasks [PID]")
def tasks_list(pid: str) -> None:
    """List every task, or one process's, each with its tree of futures."""
    with kernel_view():
        tasks = list(kernel.tasks(kernel.process_find(pid)["executor"]) if pid
                     else kernel.all_tasks())
        timers: dict[int, list[Value]] = {}
        for timer in kernel.timers():
            timers.setdefault(int(timer["waker"]), []).append(timer)
        for task in tasks:
            print(f"{kernel.thread_name(task['executor']['owner'])}, {kernel.task_name(task)} "
                  f"at {int(task):#x}: {state(task['state'])}, polls {int(task['polls'])}")
            for future, depth in kernel.tree(task["future"], 1):
                doing = future_doing(future, task, timers.get(int(task["waker"].address), []))
                print(f"{'  ' * depth}{text(future['type']['name'])}: {doing}")
        if not tasks:
            print("There are no tasks.")
