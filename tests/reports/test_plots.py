import subprocess
import sys
from xml.etree import ElementTree

import matplotlib
import pytest
from matplotlib.text import Text
from support.made_runs import marked, run_of, varied_run

from smoking_eval.extraction.report.draft import Draft
from smoking_eval.extraction.report.plots import canvas, rows, tradeoff
from smoking_eval.extraction.report.publish import write_reports
from smoking_eval.extraction.summary import summarize

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

CHARTS = (rows.accuracy, rows.cost, rows.latency, tradeoff.accuracy_against_cost)
FILES = {
    f"{name}.{kind}"
    for name in ("accuracy", "cost", "latency", "accuracy_vs_cost")
    for kind in ("png", "svg", "pdf")
}
AWKWARD = "_$a^$ <b>\\x 漢\x1b"


def publish(folder, run, plots=True):
    write_reports(folder, run, summarize(run), Draft.of(run), plots=plots)
    return {path.name: path.read_bytes() for path in (folder / "plots").glob("*")}


def eight_providers():
    specs = [f"compatible:maker/A-Model-With-A-Very-Long-Name-Instruct-Q{bits}" for bits in range(5)]
    specs += [AWKWARD, "rules", "file:" + "saved/" * 30 + "predictions.csv"]
    prices = [4e-5, 0.0065, 0.3, 0.0003, 0.0, None, 0.0, None]
    times = [0.4, 2.0, 30.0, 1.0, 9.0, None, 0.001, 0.0]
    return run_of(
        [
            each
            for rank, (spec, usd, time) in enumerate(zip(specs, prices, times, strict=True))
            for each in marked("+" * (20 - rank) + "-" * rank, provider=spec, usd=usd, latency_s=time)
        ]
    )


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    return publish(tmp_path_factory.mktemp("plots"), varied_run(specs=["typesafe", AWKWARD]))


def test_each_plot_comes_in_three_formats(published):
    assert set(published) == FILES
    starts = {"png": b"\x89PNG", "svg": b"<?xml", "pdf": b"%PDF"}
    assert all(content.startswith(starts[name[-3:]]) for name, content in published.items())
    assert b"/Type3" not in published["accuracy.pdf"]


def test_provider_names_stay_text(published):
    for name in (name for name in FILES if name.endswith(".svg")):
        assert "_$a^$ <b>\\x \\u6f22\\x1b (model-1)" in ElementTree.fromstring(published[name]).itertext()


def test_bytes_depend_on_neither_the_time_nor_the_users_settings(published, tmp_path, monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "86400")
    with matplotlib.rc_context({"font.size": 30, "text.usetex": True}):
        assert publish(tmp_path, varied_run(specs=["typesafe", AWKWARD])) == published
        assert matplotlib.rcParams["font.size"] == 30


@pytest.mark.parametrize("chart", CHARTS)
@pytest.mark.parametrize(
    "run",
    [eight_providers(), run_of(marked("+")), run_of([], specs=["a", "b"], finished=False)],
    ids=["eight", "one", "empty"],
)
def test_labels_stay_on_the_page_and_apart(chart, run):
    with canvas.house_style():
        figure = chart(summarize(run))
        figure.draw_without_rendering()
        labels = [*figure.texts, *(text for each in figure.legends for text in each.findobj(Text))]
        labels += [text for axes in figure.axes for text in (*axes.texts, axes.xaxis.label)]
        boxes = [label.get_window_extent() for label in labels if label.get_text()]
    assert figure.get_figheight() < 9
    for index, box in enumerate(boxes):
        assert figure.bbox.contains(*box.min)
        assert figure.bbox.contains(*box.max)
        assert not any(box.overlaps(other) for other in boxes[:index])


def test_the_marks_stand_at_the_summarys_figures():
    run = run_of(marked("+" * 42 + "-" * 8, usd=0.002, latency_s=1.5))
    accuracy, cost, latency, both = (chart(summarize(run)).axes[-1] for chart in CHARTS)
    interval = pytest.approx([70.89, 92.83], abs=0.01)
    assert [list(line.get_xdata()) for line in accuracy.lines] == [interval, [84]]
    assert [bar.get_width() for bar in cost.patches] == [2]
    assert list(latency.lines[-1].get_xdata()) == [1.5]
    assert both.lines[-1].get_xydata().tolist() == [[2, 84]]


def test_an_unknown_cost_is_not_drawn_as_free():
    summary = summarize(run_of(marked("+", usd=0.0) + marked("+", provider="b")))
    assert [text.get_text() for text in rows.cost(summary).axes[0].texts[:2]] == ["$0.00", "unknown"]
    strips = tradeoff.accuracy_against_cost(summary).axes
    assert [axes.get_xticklabels()[0].get_text() for axes in strips] == ["No\ncharge", "Cost\nunknown"]


def test_shape_alone_tells_eight_providers_apart():
    assert len({series.marker for series in canvas.series_of(summarize(eight_providers()))}) == 8


def test_no_plots_removes_ours_and_only_ours(tmp_path):
    (tmp_path / "plots").mkdir()
    for name in (*FILES, "mine.png"):
        (tmp_path / "plots" / name).write_bytes(b"old")
    assert set(publish(tmp_path, varied_run(), plots=False)) == {"mine.png"}


@pytest.mark.parametrize(("flags", "absent"), [(["--no-plots"], "matplotlib"), ([], "matplotlib.pyplot")])
def test_what_a_run_never_imports(tmp_path, flags, absent):
    script = f"import sys, smoking_eval.cli as c; c.main(sys.argv[1:]); sys.exit({absent!r} in sys.modules)"
    command = [sys.executable, "-c", script, "run", "--limit=3", "--out=out", *flags]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    assert (tmp_path / "out/report.html").exists()
    assert (tmp_path / "out/plots").exists() == (not flags)
