"""One run's calls, in any suite: its callers, the checks before spending, and how the run ends."""

import contextlib
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from pathlib import Path

from smoking_eval.calls.batches.batched import batch_api
from smoking_eval.calls.caller import Caller
from smoking_eval.calls.cassettes import Cassettes, load_vcrpy
from smoking_eval.calls.context import DISABLED, RECORD_AGAIN, CallContext
from smoking_eval.calls.forecast import Forecast
from smoking_eval.calls.misses import SUBJECT, Misses
from smoking_eval.calls.pricing import load_prices
from smoking_eval.errors import InputError, StorageError
from smoking_eval.files.atomic import write_atomic
from smoking_eval.files.plain import dollars
from smoking_eval.files.text import read_text
from smoking_eval.providers.clouds import on_cloud
from smoking_eval.run.endpoints import resolve_endpoint
from smoking_eval.run.environment import read_environment
from smoking_eval.run.evaluation import Conclusion, Say
from smoking_eval.run.gates import GateResult
from smoking_eval.run.manifest import ARM_PARTS
from smoking_eval.run.scheduler import Scheduler
from smoking_eval.run.settings import CallSettings

# Names the file that holds the time at which an unfinished --record-mode=all began.
RECORDING_AGAIN = ".recording-again"


class Calling:
    def __init__(
        self,
        settings: CallSettings,
        say: Say,
        *,
        private: bool = False,
        subject: str = SUBJECT,
        unbatchable: str = "",
    ) -> None:
        """`subject` is the suite's word for a request's topic. `unbatchable` is why --batch fails."""
        self._unbatchable = unbatchable
        self.settings = settings
        self.prices = load_prices(settings.pricing)
        self.scheduler = Scheduler(settings.workers, lambda reason: self.context.halt(reason))
        cassettes = Cassettes(settings.cassettes, settings.fallback_cassettes)
        self.context = CallContext(
            cassettes,
            settings.record_mode,
            settings.budget,
            self.scheduler.workers,
            partial(_say_if_possible, say),
            Misses(cassettes, subject),
            private,
            settings.blocked_by,
            settings.in_flight,
            batch=settings.batch and not settings.nested,
        )
        run_is_private, run_began = settings.ledger.join(private, self.context.fresh_since)
        if settings.nested:
            self.context.private, self.context.fresh_since = run_is_private, run_began
        self._marker: Path | None = None
        if settings.env_file:
            _ = self.environment  # a file that was asked for must exist, even if nothing needs it

    @cached_property
    def environment(self) -> dict[str, str]:
        return read_environment(self.settings.env_file, self.settings.configuration.root)

    def caller(self, spec: str, model: str | None = None, *, as_arm: bool = False) -> Caller | None:
        """None when `spec` names no model provider. `model` applies when the spec has none."""
        settings = self.settings
        section = settings.configuration.providers.get(spec.partition(":")[0], {})
        for entry in () if as_arm else filter(None, map(section.get, ARM_PARTS)):
            self.context.say(f"warning: {entry.where} is for extraction, and has no effect in this suite")
        endpoint = resolve_endpoint(
            spec,
            model,
            settings.configuration.providers,
            self.environment,
            self.prices,
            settings.call_timeout,
        )
        if endpoint and endpoint.price and "price" not in section and on_cloud(endpoint.url):
            priced = (endpoint.wire.name, endpoint.model)
            if self.prices.find(*priced) == load_prices(None).find(*priced):
                self.context.say(
                    f"warning: {spec}: costs are at the maker's rates; set price to your cloud's"
                )
        return Caller(endpoint, self.context) if endpoint else None

    def resume(self, marker: Path) -> None:
        """When recording again, keep what was bought since the time in `marker`, if there is one."""
        if self.context.mode in RECORD_AGAIN:
            self._marker = marker
            if marker.exists():
                self.context.fresh_since = read_text(marker).strip()
                self.settings.ledger.join(self.context.private, self.context.fresh_since)

    def write_marker(self) -> None:
        """So that `resume` finds it, until `conclude` has saved a finished run."""
        try:
            if self._marker:
                write_atomic(self._marker, self.context.fresh_since, durable=True)
        except StorageError as error:
            raise InputError(str(error)) from None

    def remove_marker(self) -> None:
        if self._marker:
            with contextlib.suppress(OSError):
                self._marker.unlink()

    def check_dry_run(self, forecasts: Sequence[Forecast]) -> None:
        """Raises InputError where the real run would for want of a price."""
        self._check_batches(forecasts)
        for forecast in forecasts:
            if forecast.live:
                forecast.caller.endpoint.require_price()

    def get_ready(self, forecasts: Sequence[Forecast]) -> None:
        """Raise InputError for whatever stands in the way of these calls. Spends nothing."""
        context, limit = self.context, self.context.budget.limit_usd
        live = [forecast for forecast in forecasts if forecast.live]
        self._check_batches(forecasts)
        if self.scheduler.fit_open_files(len({forecast.caller for forecast in live})):
            context.workers = self.scheduler.workers
            context.say(f"the limit on open files allows only --workers={context.workers}; see `ulimit -n`")
        problems: list[str] = []
        for forecast in live:
            try:
                forecast.caller.connect()
            except InputError as error:
                problems.extend(error.problems)
            if limit is not None and forecast.uncapped:
                priced = forecast.caller.endpoint.price is None or forecast.usd is not None
                needed = "a cap on output tokens" if priced else "a price for the service tier asked for"
                problems.append(f"{forecast.name}: --max-cost needs {needed}")
        if problems:
            raise InputError(*dict.fromkeys(problems))
        if limit is not None and sum(forecast.usd or 0 for forecast in live) > limit:
            context.say(f"--max-cost will stop the run at {dollars(limit)}; run it again to go on")

    def _check_batches(self, forecasts: Sequence[Forecast]) -> None:
        live = [forecast.caller.endpoint for forecast in forecasts if forecast.live]
        if not (self.settings.batch and live):
            return
        if self.settings.nested:
            self.context.say("warning: --batch does not apply to smoking_eval.extract, which calls live")
        elif self._unbatchable:
            raise InputError(f"--batch: {self._unbatchable}; run it without --batch")
        elif self.context.mode == DISABLED:
            raise InputError("--batch delivers its replies to cassettes, which --disable-recording forbids")
        elif lacking := [endpoint.name for endpoint in live if batch_api(endpoint) is None]:
            raise InputError(
                f"--batch: no batch API for {', '.join(lacking)}, so nothing was sent. Only OpenAI's chat"
                " completions and Anthropic's own API have one; record the others first, without --batch"
            )

    def prepare_to_store(self) -> None:
        """Once the first calls are on their way, load vcrpy while they are in flight."""
        try:
            if self.context.cassettes.recording:
                load_vcrpy()
        except Exception as error:  # it imports every HTTP library that is installed
            self.context.halt(f"vcrpy cannot be loaded: {error}", announce=True)

    def cancel(self) -> None:
        self.context.budget.interrupt()
        self.context.halt("interrupted")

    def cut_short(self) -> None:
        """For a partial run: make no calls for jobs that no one will ask about."""
        if self.scheduler.busy:
            self.context.halt("the run was cut short")

    def conclude(
        self, text: str, gates: Sequence[GateResult], *, answered: bool, save: Callable[[], str] | None
    ) -> Conclusion:
        """`save` writes the results and says where. A partial run has none."""
        # A reply that could not be recorded would be bought again, so such a run must not look done.
        finished = answered and not self.context.lost_replies
        if save is None:
            return Conclusion(text, gates, finished)
        try:
            text += f"\n{save()}"
        except StorageError as error:
            finished = False
            text += f"\nerror: {error}. Recorded replies are safe: make room and run the same command again."
        if finished:
            self.remove_marker()
        return Conclusion(text, gates, finished)


def _say_if_possible(say: Say, line: str) -> None:
    """A closed pipe or a log on a full disk must not come between a paid reply and its cassette."""
    with contextlib.suppress(OSError):
        say(line)
