"""`rules`: the note reader's own choice among the options that it proposed."""

from smoking_eval.extraction.questions import Questions, code_of
from smoking_eval.run.records import Json


class Rules:
    def describe(self) -> Json:
        return {"kind": "rules"}

    def waits(self, sheet: Questions, trial: int) -> bool:
        return False

    def answer(self, sheet: Questions, trial: int) -> Json:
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
