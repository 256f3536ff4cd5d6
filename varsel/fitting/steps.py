"""Newton's steps for a group of models: how far to go, and when to stop."""

from varsel.fitting import workspace as at
from varsel.fitting.compiling import inlined, routine
from varsel.fitting.vectors import LANES, fma, if_above, larger, load, magnitude, smaller, splat, store
from varsel.model.arrays import Floats, Ints

SEPARATED, DEFICIENT = 1, 2  # bits of a model's status

_SETTLED = 1e-6  # the most that a coefficient's last step may move any patient's log odds
_FLAT = 1e-8  # a fall in deviance too small to matter
_LONGEST_STEP = 3.0  # in log odds; a rare flag's first step would otherwise overshoot by far


@routine
def lengthen_first_step(terms: Floats, lanes: Floats, width: int, patients: int, events: int) -> None:
    """Newton's first step is least squares. Scaled to Fisher's discriminant, it lands closer."""
    rate = (events + 0.5) / (patients + 1)
    stretch = 1.0 / (1.0 - smaller(load(lanes, at.DECREMENT) / patients, 0.5))
    for column in range(width):
        store(terms, (at.PROPOSAL, column), load(terms, (at.PROPOSAL, column)) * stretch)
    shift = (stretch - 1.0) * ((rate - 0.5) / (rate * (1 - rate)))
    store(terms, (at.PROPOSAL, 0), load(terms, (at.PROPOSAL, 0)) + larger(smaller(shift, 1.0), -1.0))


@routine
def extrapolate(terms: Floats, lanes: Floats, width: int) -> None:
    """Firth's iteration ends slowly, by a constant factor. Anderson's secant step shortens that tail."""
    along, change = splat(0.0), splat(1e-300)
    for column in range(width):
        proposal = load(terms, (at.PROPOSAL, column))
        difference = proposal - load(terms, (at.LAST_PROPOSAL, column))
        along, change = fma(proposal, difference, along), fma(difference, difference, change)
    share = larger(smaller(along / change, 0.5), -1.0)
    share = if_above(load(lanes, at.FORWARD), 0.99, share, 0.0)  # only after a whole step, and a short one
    share = if_above(load(lanes, at.MOVE), 0.5, 0.0, share)
    for column in range(width):
        proposal = load(terms, (at.PROPOSAL, column))
        secant = load(terms, (at.STEP, column)) + proposal - load(terms, (at.LAST_PROPOSAL, column))
        store(
            terms, (at.PROPOSAL, column), if_above(magnitude(share), 0.0, proposal - share * secant, proposal)
        )
        store(terms, (at.LAST_PROPOSAL, column), proposal)


@inlined
def _measure(terms: Floats, lanes: Floats, factor: Floats, width: int) -> None:
    longest, move, exhausted, room = splat(0.0), splat(0.0), splat(0.0), splat(_LONGEST_STEP)
    for column in range(width):
        length = magnitude(load(terms, (at.PROPOSAL, column)))
        longest, move = larger(longest, length), larger(move, length * load(terms, (at.REACH, column)))
        room = larger(room, magnitude(load(terms, (at.BETA, column))))
        exhausted = exhausted + if_above(
            load(factor, (column, column)), 0.0, 0.0, load(terms, (at.KEPT, column))
        )
    store(lanes, at.MOVE, move)
    store(lanes, at.EXHAUSTED, exhausted)
    store(lanes, at.FORWARD, if_above(longest, room, room / longest, 1.0))
    store(lanes, at.BACKWARD, splat(0.0))


@routine
def advance(
    terms: Floats, lanes: Floats, factor: Floats, width: int, firth: bool, running: Ints, status: Ints
) -> int:
    """Take each running model's step, or half of its last one back. Return how many go on running."""
    _measure(terms, lanes, factor, width)
    still_running = 0
    for lane in range(LANES):
        objective, best = lanes[at.OBJECTIVE, lane], lanes[at.BEST_OBJECTIVE, lane]
        if not running[lane]:
            lanes[at.FORWARD, lane] = 0.0
        elif not objective <= best + 1e-11 * (abs(best) + 100):
            lanes[at.FORWARD, lane], lanes[at.BACKWARD, lane] = 0.0, 0.5
        else:
            # Near a maximum Newton's gains shrink quadratically. Under separation they shrink by a constant
            # factor while the steps stay long.
            decrement, move = lanes[at.DECREMENT, lane], lanes[at.MOVE, lane]
            stalled = _FLAT > decrement > 0.05 * lanes[at.LAST_DECREMENT, lane]
            lanes[at.BEST_OBJECTIVE, lane], lanes[at.LAST_DECREMENT, lane] = objective, decrement
            if not firth and (lanes[at.EXHAUSTED, lane] > 0 or (stalled and move > 0.05)):
                running[lane], status[lane] = False, SEPARATED
            elif move < (_SETTLED / 4 if firth else _SETTLED) or (stalled and decrement < 1e-18):
                running[lane] = False
        still_running += running[lane]

    forward, backward = load(lanes, at.FORWARD), load(lanes, at.BACKWARD)
    for column in range(width):
        ahead = if_above(forward, 0.0, forward * load(terms, (at.PROPOSAL, column)), 0.0)
        back = backward * load(terms, (at.STEP, column))
        store(terms, (at.STEP, column), ahead + back)
        store(terms, (at.BETA, column), load(terms, (at.BETA, column)) + (ahead - back))
    return still_running
