"""The sentences of a check of a filter or an odometer."""

from __future__ import annotations

from dataclasses import replace

from dpcheck.audits.filters.judge.calling import RuleFault
from dpcheck.audits.filters.judge.check import FilterCheck
from dpcheck.audits.filters.judge.claims import COSTS, TAILS, menu_text
from dpcheck.audits.filters.judge.conformance import Disagreement
from dpcheck.audits.filters.judge.costs import CostWitness
from dpcheck.audits.filters.judge.request import FilterRequest
from dpcheck.audits.filters.judge.standing import Judged, Standing
from dpcheck.audits.filters.judge.witness import StrategyWitness
from dpcheck.audits.filters.result import FilterResult
from dpcheck.core.verdict import Verdict
from dpcheck.core.words import counted

_WORST_ROUND = (
    "No rounds but randomized responses were played. That they are the worst is the statement "
    "dp.worst-round, which is proved for rounds with finitely many outputs."
)
_GAUSSIAN = "Each round is a Gaussian mechanism whose cost is exactly what the filter is told."
_TOTALS = {
    "rho": "Adaptive rounds are ρ-zCDP if Σρᵢ ≤ ρ on every run (Feldman and Zrnic).",
    "mu": "Adaptive rounds are μ-GDP if Σμᵢ² ≤ μ² on every run (Smith and Thakurta).",
}
_INDUCTION = "dpcheck's backward induction and its bound on rounding are right."
_FUNCTION = (
    "The code's answers depend on its arguments alone. It was asked again and watched, "
    "but not inside compiled libraries."
)
_BLIND = "The code is blind to order, which was only spot-checked."


def undecided(reason: str) -> FilterResult:
    return FilterResult(verdict=Verdict.UNKNOWN, reason=reason)


def faulty(fault: RuleFault, calls: int) -> FilterResult:
    return replace(undecided(str(fault)), charges=fault.charges or None, calls=calls)


def refutation(name: str, witness: StrategyWitness | CostWitness | Disagreement) -> FilterResult:
    claim = witness.claim
    blind = isinstance(witness, StrategyWitness) and witness.unordered
    return FilterResult(
        verdict=Verdict.REFUTED,
        reason=f"{name} {witness.summary}",
        witness=witness,
        evidence=witness.evidence(),
        notion=claim.notion,
        **claim.budget(),
        trusts=[_BLIND] * blind + [_GAUSSIAN] * claim.in_costs,
    )


def report(check: FilterCheck, whole: Judged | None) -> FilterResult:
    """`whole` is the game on the given menu and budget, if there was no search for either."""
    comparison, name, closest = check.comparison, check.caller.code.name, check.closest
    found = check.witness or (comparison.found if comparison else None)
    if found is not None:
        result = refutation(name, found)
        closest = closest if closest and closest.claim == found.claim else None
        result = replace(result, notes=tuple(_hints(check)))
        if influence := check.influences.found():
            trusted = f"The code answers alike in a replay, though it {influence}."
            result = replace(result, trusts=[*result.trusts, trusted])
    elif doubt := check.doubt or _never_answered(check):
        return faulty(doubt, check.caller.calls)
    elif closest is None or (check.short_of_time and not check.admitted_any):
        return undecided(f"the time or the calls ran out before {name} had admitted anything")
    else:
        result = _passed(check, closest, whole)
    result = replace(result, games=check.games, calls=check.caller.calls)
    return result if closest is None else _with_figures(result, check, closest, whole)


def _never_answered(check: FilterCheck) -> RuleFault | None:
    return None if check.games else next(iter(check.declined.values()), None)


def _hints(check: FilterCheck) -> list[str]:
    witness, game, hints = check.witness, check.closest, []
    if witness and game and witness.value < 0.999 * game.value:
        hints.append(
            f"the strategy is kept short; the worst cases allow {game.tree.longest} rounds"
        )
    leaky = isinstance(witness, StrategyWitness) and any(c.delta for c in witness.strategy.menu)
    if leaky and check.request.menu is None:
        hints.append("if the code is for pure-DP rounds only, have it refuse a charge with δ > 0")
    return hints


def _with_figures(
    result: FilterResult, check: FilterCheck, closest: Judged, whole: Judged | None
) -> FilterResult:
    worst, claim = closest.worst(), closest.claim
    tree = (whole if whole and not check.witness else closest).tree
    menu = check.request.menu or tree.scope.menu
    return replace(
        result,
        worst=worst,
        notion=claim.notion,
        **claim.budget(),
        menu=tuple(charge.epsilon for charge in menu) if claim.in_costs else menu,
        rounds=check.request.rounds or tree.longest + tree.halted,
        longest_run=closest.tree.longest,
        delta_used=worst[claim.notion] / claim.delta if claim.delta else None,
    )


def _passed(check: FilterCheck, closest: Judged, whole: Judged | None) -> FilterResult:
    request, name = check.request, check.caller.code.name
    edge = check.rounding
    if whole and request.rounds and whole.tree.cut_short:
        return undecided(f"the time ran out after {whole.tree.longest} of {request.rounds} rounds")
    if edge and request.options.strict:
        return undecided(f"at {edge.claim} the worst case is too close to δ to tell them apart")
    rounding, influence = _rounding_notes(check), check.influences.found()
    if idle := _why_vacuous(check):
        reason = f"{name} {idle}, so the check is vacuous"
    elif whole is None:
        reason = (
            f"no analyst broke {name} in {counted(check.games, 'game')} of up to "
            f"{counted(check.longest, 'round')}; the closest, at {closest.claim} with the menu "
            f"{menu_text(closest.tree.scope.menu)}, {_used(closest)}"
        )
    else:
        reason = f"{name} keeps to {whole.claim} {_domain(whole)}; the best {_used(closest)}"
    notes = [*rounding, *_limits(check, whole), *check.notes]
    if influence:
        notes.insert(0, f"the code {influence}, so other calls may be answered differently")
    return FilterResult(
        verdict=Verdict.PROVED if check.proves(whole) else Verdict.TESTED,
        reason=reason,
        trusts=_trusts(request),
        rounding=bool(rounding),
        vacuous=bool(idle),
        notes=tuple(notes),
    )


def _why_vacuous(check: FilterCheck) -> str:
    request = check.request
    if not check.admitted_any:
        does = "reads infinity throughout" if request.odometer else "admits nothing"
        where = f"on the menu {menu_text(request.menu)}" if request.menu else "that was tried"
        return f"{does} {where}"
    may_fail = request.odometer or request.rule or (request.rounds and request.notion not in COSTS)
    if may_fail or check.caller.refused_any:
        return ""
    return f"refused nothing in {counted(check.longest, 'round')}, too few to break the budget"


def _trusts(request: FilterRequest) -> list[str]:
    trusts = [_WORST_ROUND] if request.notion == "dp" else []
    trusts += [_GAUSSIAN, _TOTALS[request.notion]] if request.notion in COSTS else [_INDUCTION]
    trusts += [_FUNCTION]
    return [*trusts, _BLIND] if request.unordered else trusts


def _domain(whole: Judged) -> str:
    tree = whole.tree
    rounds = counted(tree.longest, "round")
    horizon = f"(every run halts after at most {rounds})" if tree.halted else f"for up to {rounds}"
    return f"against every analyst with the menu {menu_text(tree.scope.menu)} {horizon}"


def _used(judged: Judged) -> str:
    if judged.standing is Standing.ROUNDING:
        return f"stays within {judged.claim.symbol}, but for rounding"
    if not judged.allowed:
        return "never passes the bound"
    return f"uses {100 * judged.share:.4g}% of {judged.claim.symbol}"


def _rounding_notes(check: FilterCheck) -> list[str]:
    notes, strict = [], "which a relative 1e-9 covers; --strict refutes it"
    if (edge := check.rounding) is not None:
        where = f"at {edge.claim} with the menu {menu_text(edge.tree.scope.menu)}"
        if edge.standing is Standing.ROUNDING:
            notes.append(f"rounding: {where} the claim is exceeded, {strict}")
        else:
            notes.append(f"rounding: {where} the worst case is too close to δ to tell them apart")
    if check.comparison and check.comparison.rounding:
        notes.append(f"rounding: the code {check.comparison.rounding.summary}, {strict}")
    return notes


def _limits(check: FilterCheck, whole: Judged | None) -> list[str]:
    """What the pass does not cover."""
    request, notes = check.request, []
    if whole is None:
        notes.append("other menus or budgets were not tried, and may show a fault of any size")
    elif not whole.tree.halted and not request.odometer:
        notes.append("some runs had not been seen to halt by then")
    if request.notion in TAILS:
        notes.append("rounds were randomized responses; for a tail, other rounds can be worse")
    if check.comparison and not check.comparison.rounding:
        notes.append("its rule admits every history that the code was seen to admit")
    if check.short_of_time:
        notes.append("the search was cut short by time; --seconds gives it longer")
    return notes + [
        f"declined, and so not checked: {what} ({error})" for what, error in check.declined.items()
    ]
