"""A team's folder with a task that has a field of every type."""

import sys

from support.live_project import Project
from support.their_files import save

TASK = """
format = 1
name = "heart"
[fields.lvef]
type = "number"
description = "Ejection fraction, in percent"
tolerance = 2
unit = "%"
[fields.stents]
type = "integer"
[fields.regurgitation]
type = "label"
values = ["none", "1+", "2+", "not seen"]
[fields.effusion]
type = "boolean"
[fields.studied]
type = "date"
[fields.finding]
type = "text"
[fields.drugs]
type = "list"
"""
FIELDS = ["lvef", "stents", "regurgitation", "effusion", "studied", "finding", "drugs"]
NOTES = [
    ["patient_id", "age", "progress_note"],
    ["MRN1", 61, "Room 1. EF 55%, once 30%. Zebulon's apex is thin."],
    ["MRN2", 72, "Room 2. EF 35%."],
    ["MRN3", 48, "Room 3. Knee pain."],
]
KEY = [
    ["patient_id", *FIELDS],
    ["MRN1", 55, 2, "none", "false", "2021-03-04", "Zebulon's apex", "aspirin; Zebulol"],
    ["MRN2", 35, 0, "2+", "true", "2019", "dilated", "warfarin"],
    ["MRN3", *[None] * 7],
]


class TaskProject(Project):
    def __init__(self, folder, capsys):
        super().__init__(folder, capsys)
        self.configure("task = task.toml")
        self.task(TASK)
        save("notes.csv", NOTES)
        save("gold.csv", KEY)

    def task(self, text):
        self.write("task.toml", text)

    def saved(self, predictions, *arguments):
        return self.run(f"--provider=file:{save('saved.csv', predictions)}", *arguments)

    def right(self):
        """How many notes the only provider has right, by metric."""
        (provider,) = self.summary()["providers"].values()
        return {name: metric["correct"] for name, metric in provider["metrics"].items()}

    def forget_modules(self):
        for path in self.folder.glob("team_*.py"):
            sys.modules.pop(path.stem, None)
