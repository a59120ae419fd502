"""Checks NAME.html against NAME.json, for each name on the command line."""

import json
import sys
from collections import Counter
from pathlib import Path

from browser import Browser

NAMES = [
    "<script>alert(1)</script>",
    "</script><img src=x onerror=alert(1)>",
    "<!--",
    "=1+1",
    "datum.a['b'] {{data}}",
    "__proto__",
    "bad\ufffd\nbyte",
]


def marks(chart, layer):
    return f'perf-plot[aria-label="{chart}"] .{layer} > path'


def assert_linear(pixels, values):
    """The pixels are the values under one scale and shift."""
    low, high = values.index(min(values)), values.index(max(values))
    scale = (pixels[high] - pixels[low]) / (values[high] - values[low])
    assert abs(pixels[high] - pixels[low]) > 5, pixels
    for pixel, value in zip(pixels, values, strict=True):
        expected = pixels[low] + scale * (value - values[low])
        assert abs(pixel - expected) < 0.5, (pixels, values)


def assert_bars(page, chart, values):
    widths = [box["width"] for box in page.boxes(marks(chart, "bars"))]
    assert_linear([0, *widths], [0, *values])


def assert_sound(page):
    """No name became an element, every chart has marks, and no figure is lost."""
    assert page.each("main :is(script, img, b, i, u), .tooltip img") == []
    drawn = page.each(
        "perf-plot", "e.querySelectorAll('.role-mark > *, canvas').length"
    )
    assert drawn and all(drawn), drawn
    [text] = page.each("main")
    assert not any(word in text for word in ["NaN", "undefined", "[object"]), text


def check_run(page, report):
    ops = report["ops"]
    assert [op["name"] for op in ops] == NAMES
    assert page.each("h1") == ["names.mlir on <u>npu</u>"]
    assert {"<b>op</b>", "<i>why</i>", *NAMES} <= set(page.each("td"))
    assert {"The bottleneck", "What doubling would gain"} <= set(page.each("h2"))

    assert_bars(page, "Time by layer", [op["latency_s"] for op in ops])
    energies = [part["energy_j"] for part in report["total"]["components"]]
    assert_bars(page, "Energy by component", [each for each in energies if each > 0])
    assert len(page.each(marks("Roofline", "layers"))) == len(ops)
    assert page.each(marks("Memory over time", "columns"))

    for index, name in enumerate(NAMES):
        page.hover(marks("Time by layer", "bars"), index)
        assert page.each(".tooltip:not([hidden]) strong") == [name]
        page.click(marks("Time by layer", "bars"), index)
        assert page.each(".details h3") == [name]
    [nest] = page.each("pre.nest")
    assert "buffer" in nest and "for " in nest, nest

    page.resize(380)
    assert page.evaluate("document.documentElement.scrollWidth") <= 380
    assert all(box["right"] <= 380 for box in page.boxes("perf-plot svg"))
    page.resize(1280)


def check_train(page, report):
    uses = ["weights", "gradients", "optimizer", "activations", "workspace"]
    stages = report["train"]["stages"]
    sizes = [stage[f"{use}_bytes"] for stage in stages for use in uses]
    assert_bars(page, "Memory by stage", [size for size in sizes if size > 0])
    labels = page.each('perf-plot[aria-label="Time of a step"] .role-axis-label text')
    assert "exposed pipeline-parallel communication" in labels, labels
    # Each of 4 stages runs 6 micro-batches forward and backward.
    spans = page.boxes(marks("Pipeline timeline", "spans"))
    tracks = Counter(round(box["y"]) for box in spans)
    assert sum(count >= 12 for count in tracks.values()) >= 4, tracks


def check_serve(page, report):
    requests = 0
    bins = marks("TTFT", "bins")
    for index in range(len(page.each(bins))):
        page.hover(bins, index)
        requests += int(page.each(".tooltip dd")[0])
    assert requests == 20
    dots = page.boxes(marks("KV cache in use", "dots"))
    samples = report["serve"]["kv_use"]
    assert_linear([dot["x"] for dot in dots], [each["time_s"] for each in samples])
    assert_linear([dot["y"] for dot in dots], [each["used_share"] for each in samples])
    assert page.each(marks("Timeline", "spans"))
    rows = Counter(round(box["y"]) for box in page.boxes(".tile"))
    assert min(rows.values()) > 1, rows
    assert all(" to " in text for text in page.each(".tile")[:3])
    assert any("in the engine's front end" in text for text in page.each(".note"))


def standing(point):
    if point["status"] != "evaluated":
        return point["status"]
    if point["pareto"]:
        return "frontier"
    return "dominated" if point["feasible"] else "unmet"


def assert_standings(page, points):
    counts = Counter(map(standing, points))
    for name in ["frontier", "dominated", "unmet", "skipped"]:
        assert len(page.each(f"perf-plot .{name} > path")) == counts[name], counts


def check_sweep(page, report):
    assert page.evaluate("document.title").startswith(report["description"])
    assert_standings(page, report["points"])
    assert page.each("main > .warning strong") == ["Not modelled. "]
    frontier = [point for point in report["points"] if point["pareto"]]
    assert len(frontier) > 1
    assert len(set(map(standing, report["points"]))) == 4
    for index, point in reversed(list(enumerate(frontier))):
        page.click("perf-plot .frontier > path", index)
        assert page.each(".design h2") == [f"Design {point['id']}frontier"]
        [spec] = page.each("pre.spec")
        assert point["values"]["buffer.size"] in spec, spec
        saved = "decodeURIComponent(e.href.slice(e.href.indexOf(',') + 1))"
        assert page.each("a[download]", saved) == [spec]
        assert page.each(".report > h2") == [f"The report of design {point['id']}"]
        assert set(NAMES) <= set(page.each(".report td"))

    last = ".explorer + .card tbody tr:last-child button"
    page.press_enter(last)
    assert page.each(".design h2")[0].startswith(f"Design {page.each(last)[0]}")

    page.each(".explorer select", "(e.value = 'buffer.size', e.onchange())")
    page.settle()
    labels = set(page.each(".explorer .role-axis-label text"))
    assert labels == {"4 KiB", "16 KiB", "64 KiB", "256 KiB"}, labels


def check_layouts(page, report):
    """A sweep with one goal, whose designs are training steps."""
    assert_standings(page, report["points"])
    best = max(report["points"], key=lambda point: point["train"]["tokens_per_s"])
    assert page.each(".design h2") == [f"Design {best['id']}frontier"]
    assert page.each(".report .kind") == ["Training"]


def check_failed(page, report):
    [point] = [each for each in report["points"] if each["status"] == "failed"]
    assert point["values"]["buffer.size"] == "1 B"
    page.press_enter(".explorer + .card tbody tr:last-child button")
    assert page.each(".design h2") == [f"Design {point['id']}failed"]
    assert page.each(".design .warning") == [f"Failed. {point['reason']}"]
    assert page.each(".report > *") == []


with Browser() as browser:
    browser.resize(1280)
    for name in sys.argv[1:]:
        html = Path(f"{name}.html")
        assert "default-src 'none'" in html.read_text(encoding="utf-8")
        browser.open(html)
        assert_sound(browser)
        globals()[f"check_{name}"](
            browser, json.loads(Path(f"{name}.json").read_bytes())
        )
        assert_sound(browser)
