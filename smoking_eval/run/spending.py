"""What a command spent, as its reports say it."""

from collections.abc import Iterator

from smoking_eval.calls.ledger import Ledger
from smoking_eval.run.formats import count, dollars
from smoking_eval.run.manifest import ProviderWork

_ADDED_UP = ("calls", "replayed", "spent_usd", "calls_of_unknown_cost", "over_budget_usd")


def amounts(work: ProviderWork) -> dict[str, float]:
    return {name: amount for name in _ADDED_UP if (amount := getattr(work, name)) is not None}


def nested_work(ledger: Ledger) -> dict[str, ProviderWork]:
    """The calls of `smoking_eval.extract` inside the run that no report has yet shown."""
    return {
        f"smoking_eval.extract({spec})": ProviderWork(**{name: round(work[name], 10) for name in work})  # type: ignore[arg-type]
        for spec, work in ledger.take().items()
    }


def spending(name: str, done: ProviderWork) -> Iterator[str]:
    if done.calls or done.replayed:
        usd = done.spent_usd if done.calls else 0
        made = f"{count(done.calls or 0, 'call')} made"
        if done.calls_of_unknown_cost:
            made += f" ({done.calls_of_unknown_cost:,} of unknown cost)"
        unknown = usd is None or (done.calls and done.calls == done.calls_of_unknown_cost)
        over = f" That is {dollars(done.over_budget_usd)} over --max-cost." if done.over_budget_usd else ""
        cost = "cost unknown" if unknown else dollars(usd or 0)
        yield f"Spent this time, {name}: {cost}; {made}, {done.replayed or 0:,} replayed.{over}"


def spending_lines(work: dict[str, ProviderWork]) -> list[str]:
    return [line for name, done in work.items() for line in spending(name, done)]
