"""What a run folder says about how its records were made."""

from dataclasses import dataclass, field
from typing import Any

Json = dict[str, Any]


@dataclass
class Manifest:
    version: str  # ours
    # name, notes (count), profile, fields, bundled (bool), limit, sample, seed, columns, date_order,
    # sources: [{role, path, sha256}]
    dataset: Json
    scoring: Json  # tolerance, date_precision
    # spec -> kind, and where they apply: model, url, parameters, price, path, sha256
    providers: dict[str, Json]
    policy: Json  # path, sha256, text
    pricing: Json  # path, sha256, date, sources
    method: str  # "choose" or "generate"
    trials: int
    private: bool
    cluster_by: str | None  # an audit column
    normalization: int = 1  # the revision of the rules that turned raw answers into predictions
    libraries: dict[str, str] = field(default_factory=dict)  # name -> version
    # The last command run here: started_at, wall_s, workers, record_mode, and
    # providers: spec -> {calls, replayed, spent_usd, wall_s, stopped (a reason or None)}
    execution: Json = field(default_factory=dict)
    gates: list[Json] = field(default_factory=list)  # as judged then; see run/gates.py
    finished: bool = False
    records_sha256: str | None = None
