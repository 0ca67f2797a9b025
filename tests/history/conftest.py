import pytest
from support.live_project import Project


@pytest.fixture
def project(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    made = Project(tmp_path, capsys)
    made.write("pytest.ini", "[smoking-eval]\nno-plots = true\n")
    made.write(
        "notes.csv",
        "note_id,patient_id,age,encounter_date,note_text\n"
        "n1,MRN1,60,2025-03-01,Never smoked.\n"
        'n2,MRN2,55,2018-02-01,"Current smoker, 1 ppd for 16 years."\n'
        'n3,MRN2,62,2025-02-01,"Current smoker, 1 ppd, says Zebulon."\n'
        'n4,MRN2,64,2027-02-01,"Former smoker, quit in 2026."\n'
        'n5,MRN3,70,2025-03-01,"Former smoker, 45 pack-years, quit in 2001."\n'
        "n6,MRN4,66,2025-03-01,Current smoker.\n",
    )
    return made
