"""Checks against numbers that are written down: Philox's known answers, and the pinned trials."""

from ..backends import Backend
from ..model.philox import philox
from .kinds import PINNED_TRIAL, Kind

# From Random123's kat_vectors: counter, key, output.
PHILOX_ANSWERS = [
    ([0] * 4, (0, 0), [0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8]),
    ([0xFFFFFFFF] * 4, (0xFFFFFFFF, 0xFFFFFFFF), [0x408F276D, 0x41C83B0E, 0xA20BC7C6, 0x6D5451FD]),
    (
        [0x243F6A88, 0x85A308D3, 0x13198A2E, 0x03707344],
        (0xA4093822, 0x299F31D0),
        [0xD16CFE09, 0x94FDCCEB, 0x5001E420, 0x24126EA1],
    ),
]


def philox_fault() -> str | None:
    """Of the Philox in NumPy. A card's is compared with it on opening, and numba's by the pinned trials."""
    for counter, key, output in PHILOX_ANSWERS:
        if [int(word) for word in philox(key, *counter)] != output:
            return f"Philox gives a wrong answer for the key {key[0]:#x}, {key[1]:#x}"
    return None


def pinned_fault(cpu: Backend, kind: Kind) -> str | None:
    found = tuple(cpu.columns(kind.point, PINNED_TRIAL, PINNED_TRIAL + 1)[0].tolist())
    if found == kind.pinned:
        return None
    return f"the CPU gives {found} in the pinned trial, where it should give {kind.pinned}"
