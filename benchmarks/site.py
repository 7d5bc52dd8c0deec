"""The exported site: its size, the time of an export after one edit, and how fast a frame shows.

    python -m benchmarks.site              # the whole course, which takes some minutes
    python -m benchmarks.site 2 4          # these lectures
    python -m benchmarks.site --out DIR    # and keep the site, to look at it

It exports a copy of the course, with an empty cache of its own.
"""

import argparse
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
import numpy as np
import psutil

from amlcourse.course.workfolder import material_root
from amlcourse.publish.browser import chromium, open_deck, slide_page

EDITED = ["04_kernel_trick", "07_svm_in_practice"]
# From a key on a slider until the browser has drawn the new picture: a message that is posted in
# an animation frame arrives after that frame's paint.
LATENCIES = """async (explorer) => {
    const painted = () => new Promise((resolve) => requestAnimationFrame(() => {
        const { port1, port2 } = new MessageChannel();
        port1.onmessage = resolve;
        port2.postMessage(0);
    }));
    const slider = explorer.querySelector("[type=range]:enabled");
    const keys = ["Home", ...Array(8).fill("ArrowRight"), ...Array(8).fill("ArrowLeft")];
    const times = [];
    for (const key of slider ? keys : []) {
        await new Promise((resolve) => setTimeout(resolve, 20 + 17 * Math.random()));
        const [before, start] = [explorer.dataset.frame ?? "0", performance.now()];
        slider.dispatchEvent(new KeyboardEvent("keydown", { key }));
        do await painted(); while (explorer.ariaBusy === "true");
        if ((explorer.dataset.frame ?? "0") !== before) times.push(performance.now() - start);
    }
    return times;
}"""


def export(label, course, lectures, out):
    command = [sys.executable, "-m", "amlcourse", "export", "site", *lectures, "--out", out]
    env = os.environ | {"AMLCOURSE_CACHE": str(course.parent / "cache")}
    start, used = time.perf_counter(), sum(psutil.Process().cpu_times()[2:4])
    done = subprocess.run(
        command, cwd=course, env=env, check=True, stdout=subprocess.PIPE, text=True
    )
    seconds, used = time.perf_counter() - start, sum(psutil.Process().cpu_times()[2:4]) - used
    print(f"| {label} | {seconds:.1f} s ({used:.0f} s of processor time) |", flush=True)
    return [line for line in done.stdout.splitlines() if ", cell" in line]


def edit(path, old, new):
    """In the first cell that holds `old`."""
    notebook = nbformat.read(path, as_version=4)
    cell = next(cell for cell in notebook.cells if old in cell.source)
    cell.source = cell.source.replace(old, new, 1)
    nbformat.write(notebook, path)


def sizes(out):
    files = [path for path in out.rglob("*") if path.is_file()]
    frames = [path.stat().st_size for path in files if path.suffix == ".webp"]
    print(f"| The site | {sum(path.stat().st_size for path in files) / 1e6:.0f} MB |")
    print(f"| Its frames | {len(frames):,}, of {np.mean(frames) / 1000:.0f} kB on average |")


def in_browser(out):
    """Times each explorer's first slider, and returns the faults of the decks."""
    times, faults = [], []
    with chromium() as browser:
        page = slide_page(browser)
        for path in sorted(out.glob("lectures/*.html")):
            page.goto(path.as_uri())
            page.evaluate("MathJax.startup.promise")
            for explorer in page.locator(".aml-replay").all():
                explorer.locator("img").scroll_into_view_if_needed()
                page.wait_for_timeout(1000)  # for its frames to load
                times += explorer.evaluate(LATENCIES)
            open_deck(page, (out / "slides" / path.name).as_uri())
            faults += [f"{path.stem}: {fault}" for _, fault in page.evaluate("faults()")]
    median, slow = np.percentile(times, [50, 95])
    print(
        f"| From a key to a loaded frame | {median:.0f} ms; 95% of {len(times)} in {slow:.0f} ms |"
    )
    return faults


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("lectures", nargs="*")
    parser.add_argument("--out", type=Path)
    options = parser.parse_args()
    lectures = options.lectures and [*options.lectures, *EDITED]
    with TemporaryDirectory() as scratch:
        course, out = Path(scratch, "course"), (options.out or Path(scratch, "site")).resolve()
        (course / "lectures").mkdir(parents=True)
        (course / "course.toml").write_text('title = "Benchmark"')
        short, long = (
            shutil.copy(material_root() / f"lectures/{name}.ipynb", course / "lectures")
            for name in EDITED
        )
        messages = export("First export", course, lectures, out)
        sizes(out)
        for label, lecture, old, new in [
            ("text", short, "SVM fails\n", "SVM fails\n\nOne more sentence.\n"),
            ("a question in lecture 7", long, "\nQ: ", "\nQ: Think first. "),
            ("code in lecture 4", short, "import numpy", "import os, numpy"),
            ("code in lecture 7, the longest", long, "import numpy", "import os, numpy"),
        ]:
            edit(lecture, old, new)
            export(f"After an edit of {label}", course, lectures, out)
        print(*messages, *in_browser(out), sep="\n")


if __name__ == "__main__":
    main()
