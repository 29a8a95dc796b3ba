"""Each rule keeps truth in finite models, and stops doing so if any one check is dropped."""

import ast
import inspect
from copy import deepcopy
from functools import cache
from itertools import product

import pytest

from benchmarks import calculus as fuzzer
from benchmarks.terms import Dist
from dpcheck.proof.kernel.probability import algebra, rules
from dpcheck.proof.kernel.probability.certificate import RULES
from dpcheck.proof.kernel.work import Rejected
from dpspec.terms.notation import Equal, ForAll
from dpspec.terms.term import Term, variable
from dpspec.terms.types import IllTyped, Int, Nat

SOURCE = inspect.getsource(rules)
FUNCTIONS = {f.name: f for f in ast.parse(SOURCE).body if isinstance(f, ast.FunctionDef)}


@cache
def application(name, seed):
    return list(fuzzer.applications(name, [seed]))


def drawn(name):
    trials = 400 if name in ("induct", "follows", "monotone", "algebra") else 150
    return (each for seed in range(trials) for each in application(name, seed))


def calls(function, name):
    every = (node for node in ast.walk(function) if isinstance(node, ast.Call))
    return [call for call in every if ast.unparse(call.func) == name]


def edited(function, text, *nodes):
    """The function's source, with this text in place of these nodes."""
    return ast.unparse(deepcopy(function, {id(node): ast.Name(text) for node in nodes}))


def emptied(function, group):
    """The parts of a collection of terms, each with the function's source without it."""
    group = next((n.iter for n in ast.walk(group) if isinstance(n, ast.comprehension)), group)
    for part in group.elts if isinstance(group, ast.Tuple | ast.List) else [group]:
        text = ast.unparse(part)
        yield text, edited(function, "()" if part is group else f"*[{text}][:0]", part)


def weakenings(function):
    """What the function checks or keeps, each with its source when it does not."""
    for call in calls(function, "_need"):
        yield f"needs {ast.unparse(call.args[0])}", edited(function, "None", call)
    for call in calls(function, "_arbitrary"):
        x, caller = ast.unparse(call.args[0]), edited(function, "_weaker", call.func)
        for what, weaker in weakenings(FUNCTIONS["_arbitrary"]):
            yield f"{what}, of {x}", f"{weaker.replace('_arbitrary', '_weaker')}\n{caller}"
        for text, source in emptied(function, call.args[1]):
            yield f"needs {x} not in {text}", source
    for group in (group for call in calls(function, "_gives") for group in call.args[1:]):
        yield from ((f"keeps {text}", source) for text, source in emptied(function, group))
    for text in dict.fromkeys(map(ast.unparse, calls(function, "_without"))):
        alike = [call.func for call in calls(function, "_without") if ast.unparse(call) == text]
        greedy = "(lambda premise, *gone: _without(premise, *gone, *(~p for p in gone)))"
        yield f"keeps the opposite in {text}", edited(function, greedy, *alike)


EVERY = [(name, *each) for name, function in FUNCTIONS.items() for each in weakenings(function)]
MUTANTS = {f"{name} {what}": (name, source) for name, what, source in EVERY}

ILL_TYPED = [
    "generalize needs x.op == 'var', of x",
    "extend needs x.op == 'var', of x",
    "monotone needs x.op == 'var', of x",
    "law needs name == 'weighted'",
]
"""What these refuse, no term could state."""
NEEDLESS = [
    "monotone needs x.type is element(domain)",
    "law keeps m >= 1",
    "law keeps E({x: D}, w(x)) > 0",
]
"""Without these the rules say more, and it is true."""


def weakened(mutant):
    """The rules that it changes: one, or all if it is in a function that they share."""
    changed, source = MUTANTS[mutant]
    exec(f"{SOURCE}\n{source}", found := {"__name__": rules.__name__})
    names = [changed] if changed in RULES else FUNCTIONS.keys() & RULES
    return {name: found[name] for name in sorted(names)}


def test_each_rule_has_a_fuzzer():
    assert set(fuzzer.DRAWS) == set(RULES)


@pytest.mark.parametrize("name", RULES)
def test_true_premises_give_a_true_conclusion(name):
    assert fuzzer.fuzz_rule(RULES[name][0], drawn(name))["held"] >= 10


def test_the_mutants_miss_no_check():
    assert len(MUTANTS) == len(EVERY)
    assert {*ILL_TYPED, *NEEDLESS} <= set(MUTANTS)
    for name, function in FUNCTIONS.items():
        raises = any(isinstance(node, ast.Raise | ast.Assert) for node in ast.walk(function))
        assert raises == (name == "_need")
    assert {name for name in RULES if name not in FUNCTIONS} == {"algebra"}


@pytest.mark.parametrize("mutant", [x for x in MUTANTS if x not in ILL_TYPED + NEEDLESS])
def test_a_rule_without_one_of_its_checks_is_found_out(mutant):
    weaker = weakened(mutant)
    with pytest.raises(fuzzer.Unsound):
        for seed, name in product(range(5000), weaker):
            fuzzer.fuzz_rule(weaker[name], application(name, seed))


def test_algebra_without_the_real_kernel_is_found_out(monkeypatch):
    monkeypatch.setattr(algebra, "check", lambda *_: None)
    with pytest.raises(fuzzer.Unsound):
        fuzzer.fuzz_rule(algebra.algebra, drawn("algebra"))


@pytest.mark.parametrize("mutant", ILL_TYPED)
def test_what_this_check_refuses_is_no_term_anyway(mutant):
    ((name, weaker),) = weakened(mutant).items()
    before, after = (fuzzer.fuzz_rule(rule, drawn(name)) for rule in (RULES[name][0], weaker))
    assert (after["held"], after["vacuous"]) == (before["held"], before["vacuous"])
    assert after["IllTyped"] > before["IllTyped"]


@pytest.mark.parametrize("mutant", NEEDLESS)
def test_without_this_check_the_rule_says_more_and_is_still_true(mutant):
    ((name, weaker),) = weakened(mutant).items()
    before, after = (fuzzer.fuzz_rule(rule, drawn(name)) for rule in (RULES[name][0], weaker))
    assert after["held"] > before["held"]


def test_a_variable_too_narrow_for_its_range_is_no_term_anyway():
    weaker = weakened("monotone needs x.type is element(domain)")["monotone"]
    k = variable("k", Nat)
    with pytest.raises(IllTyped):
        weaker(k, variable("D", Dist(Int)), rules.Judgement((), k >= 0))


def test_no_binder_captures_a_value_that_is_put_in():
    """Some y differs from x, and yet no y differs from itself."""
    x, y = variable("x", Nat), variable("y", Nat)
    premise = rules.Judgement((), ~ForAll(y, Equal(x, y)))
    with pytest.raises(Rejected):
        rules.instantiate(premise, {}, {x: Term("bound", label=0, declared=Nat)})
    assert rules.instantiate(premise, {}, {x: y}).claim.free == {y}


def test_no_judgement_holds_a_bound_variable_outside_its_binder():
    with pytest.raises(Rejected, match="not a proposition"):
        rules.assume(Term("bound", label=0, declared=Nat) >= 1)
