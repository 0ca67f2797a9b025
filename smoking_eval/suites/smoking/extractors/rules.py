"""`rules`: the note reader's own choice among the options that it proposed."""

from smoking_eval.results.records import Json
from smoking_eval.suites.smoking.questions import Sheet, code_of


class Rules:
    def describe(self) -> Json:
        return {"kind": "rules"}

    def waits(self, sheet: Sheet, trial: int) -> bool:
        return False

    def answer(self, sheet: Sheet, trial: int) -> Json:
        values = sheet.reading.values
        return {
            "outcome": "ok",
            "options": sheet.options,
            "choices": {
                name: code_of(offered.index(values[name])) for name, offered in sheet.options.items()
            },
            "raw": dict(values),
            "usd": 0.0,
            "latency_s": round(sheet.reading_s, 6),
        }
