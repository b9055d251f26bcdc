"""A solution on the terminal: a short summary, and the full listing."""

from collections import Counter, defaultdict

from ..readers.ids import some
from ..terminal import counted, print_table, say
from .exports import SCHEMES
from .schemes import Scheme
from .solution import Solution

_TITLES = {"intermediate": "Intermediate values", "raw": "Uncoded broadcasts", "coded": "Coded broadcasts"}
_SYMBOLS = {"intermediate": ", T′", "raw": ", T", "coded": ""}


def print_summary(solution: Solution) -> None:
    K = len(solution.functions)
    say(f"Functions, K = {K:,}; nodes, n = {len(solution.nodes):,}{_capacity(solution)}")
    if solution.failed:
        say(f"Failed nodes: {some(solution.failed)}")
    say(f"Functions that cannot run without a shuffle, Y = {solution.uncovered:,}")
    say(f"Local share, 1 − Y/K = {_percent(solution)}")
    for name, scheme in _schemes(solution).items():
        say(f"{_TITLES[name]}{_SYMBOLS[name]} {_length(scheme)}")
    if solution.obstacle:
        say(f"No scheme exists: {solution.obstacle}.")
        nodes = zip(solution.nodes, solution.capacities, strict=True)
        if sum(capacity for node, capacity in nodes if node not in solution.failed) < K:
            least = -(-K // (len(solution.nodes) - len(solution.failed)))
            say(f"All functions fit with --capacity {least:,} or more.")
    elif not solution.uncovered:
        say("No shuffle is needed.")
    else:
        most_sent = max(Counter(transfer.sender for transfer in solution.transfers).values())
        most_received = max(Counter(transfer.receiver for transfer in solution.transfers).values())
        say(
            f"Point-to-point deliveries of the T′ assignment: {len(solution.transfers):,} "
            f"(a node sends at most {most_sent:,} and receives at most {most_received:,})"
        )


def print_listing(solution: Solution) -> None:
    """Every function's node and every broadcast, in each scheme."""
    if solution.obstacle or not solution.uncovered:
        say()
        pairs = zip(solution.functions, solution.matching, strict=True)
        rows = [(", ".join(function), node or "-") for function, node in pairs]
        print_table(["function", "runs on"], rows, "With nothing sent", left=2)
        return
    for name, scheme in _schemes(solution).items():
        say()
        _print_scheme(solution, name, scheme)


def _schemes(solution: Solution) -> dict[str, Scheme]:
    return {name: scheme for name in SCHEMES if (scheme := getattr(solution, name))}


def _capacity(solution: Solution) -> str:
    least = min(solution.capacities)
    most = max(solution.capacities)
    if least < most:
        return f", each for {least:,} to {counted(most, 'function')}"
    return "" if most == 1 else f", each for up to {most:,} functions"


def _percent(solution: Solution) -> str:
    """With enough digits that a single function shows, so that 100% means all."""
    return f"{solution.local_share:.{max(1, len(str(len(solution.functions))) - 2)}%}"


def _length(scheme: Scheme) -> str:
    if scheme.exact:
        return f"= {scheme.length:,}"
    lower = f"; no scheme has fewer than {scheme.lower:,}" if scheme.lower > 1 else ""
    return f"≤ {scheme.length:,} (an upper bound{lower})"


def _print_scheme(solution: Solution, name: str, scheme: Scheme) -> None:
    sent = [
        (f"#{number}", broadcast.sender, " xor ".join(broadcast.messages))
        for number, broadcast in enumerate(scheme.broadcasts, 1)
    ]
    what = "sends one function's value of" if name == "intermediate" else "sends"
    print_table(["", "sender", what], sent, _TITLES[name], left=3)
    # The deliveries are in the order of the functions, so each function takes the first that are left.
    decodings = defaultdict(list)
    for delivery in reversed(scheme.deliveries):
        terms = [*(f"#{index + 1}" for index in delivery.broadcasts), *delivery.own]
        decodings[delivery.node, delivery.message].append(f"{delivery.message} = {' xor '.join(terms)}")
    rows = []
    for function, node in zip(solution.functions, scheme.assignment, strict=True):
        gets = [decodings[node, message].pop() for message in function if decodings[node, message]]
        rows.append((", ".join(function), node, "; ".join(gets)))
    say()
    print_table(["function", "runs on", "which gets"], rows, left=3)
