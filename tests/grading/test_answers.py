"""Nothing that was handed in goes unseen, and the pages show it."""

import base64
import io
import json

import pytest
from PIL import Image

from tests.grading import lms
from tests.grading.classes import (
    SQUARES,
    add,
    cells_of,
    code,
    command,
    dump,
    fill_in,
    grades,
    needs_sandbox,
    quiz,
    rows,
    text,
    write,
)
from tests.grading.lms import canvas_file, moodle_file

pytestmark = needs_sandbox

BLANK = quiz(answer="YOUR ANSWER HERE")


def png(width):
    stream = io.BytesIO()
    Image.new("RGB", (width, 10)).save(stream, "png")
    return stream.getvalue()


def encoded(width):
    return base64.b64encode(png(width)).decode()


def with_cell(cell, at, work=BLANK):
    cells = json.loads(work)["cells"]
    return dump([*cells[:at], cell, *cells[at:]])


def test_the_marker_sees_pictures_pdfs_and_online_text(grade, out, browser):
    pasted = text("![a](attachment:my%20image.png)")
    pasted["attachments"] = {"my image.png": {"image/png": encoded(11)}}
    drawn = code("show()") | {"outputs": [{"data": {"image/png": encoded(13)}}]}
    files = {
        "pasted.ipynb": with_cell(pasted, 7),
        "colab.ipynb": quiz(answer=f"![b](data:image/png;base64,{encoded(12)})"),
        "drawn.ipynb": with_cell(drawn, 7),
        "on_top.ipynb": with_cell(pasted, 0),
        "photo/quiz.ipynb": BLANK,
        "photo/IMG_1.PNG": png(14),
        "pdf/quiz.ipynb": BLANK,
        "pdf/answer.pdf": "%PDF-1.4",
        "second/quiz.ipynb": BLANK,
        "second/answers.ipynb": dump([text("In another notebook.")]),
        moodle_file("Ada", 7): BLANK,
        moodle_file("Ada", 7, "onlinetext.html", "onlinetext"): "<p>Typed <b>online</b><script>x",
    }
    grade(files)
    assert {row["why"] for row in grades(out).values()} == {""}
    assert len(rows(out / "marks.csv")) == 8
    with browser.new_page() as page:
        page.goto((out / "written.html").as_uri())
        widths = page.eval_on_selector_all("img", "all => all.map(img => img.naturalWidth)")
        assert sorted(widths) == [11, 11, 12, 13, 14]
        assert (out / page.get_attribute("a:text('answer.pdf')", "href")).read_text() == "%PDF-1.4"
        shown = page.text_content("main")
        assert "Typed online" in shown and "another notebook" in shown and "attachment" not in shown
        page.goto((out / "feedback/pasted.html").as_uri())
        assert page.eval_on_selector("img", "img => img.naturalWidth") == 11


def test_a_text_or_a_link_typed_into_canvas_is_listed(grade, out):
    formula = '<img class="equation_image" data-equation-content="a_n = C">'
    files = {"doebo_LATE_12_text.html": lms.canvas_page(f"It is {formula}.")}
    files["poecy_13_link.html"] = lms.canvas_page('<a href="https://example.org/w">Click</a>')
    grade(files | {canvas_file("Ada", 11, 901): quiz()})
    assert [row["total"] for row in grades(out).values()] == ["3", "", ""]
    page = (out / "written.html").read_text()
    assert 'title="$a_n = C$"' in page and "(https://example.org/w)" in page
    assert grades(out)["doebo_12"]["late"] == "late"


def test_only_a_student_with_nothing_to_look_at_gets_0(grade, out):
    names = ["Name: Ada Roé", "# Ada Roé, 123456", "**Name:** ada\nMatrikelnummer: 1\n\nGroup: 4"]
    files = {f"named{n}.ipynb": with_cell(text(name), 0) for n, name in enumerate(names)}
    files["named_below.ipynb"] = with_cell(text("Student ID: 123"), 99)
    files["helper/quiz.ipynb"] = with_cell(code("import tools\nopen('d.csv')"), 1)
    files |= {"helper/tools.py": "", "helper/d.csv": "1", "helper/quiz.checks.json": "{}"}
    files["helper/quiz.new.ipynb"] = files["helper/quiz.ipynb"]
    zeros = {name.partition("/")[0].removesuffix(".ipynb") for name in files}
    answers = ["Name: Ada\n\nIt is so because of symmetry.", "Answer: C", "Its multiplier is C."]
    files |= {f"on_top{n}.ipynb": with_cell(text(answer), 0) for n, answer in enumerate(answers)}
    files["comment.ipynb"] = with_cell(code("# It is so by symmetry."), 99)
    texts = ["Matrix multiplication: it is linear.", "Number of support vectors: goes up."]
    texts += ['"""By symmetry."""', 'print("By symmetry.")']
    for n, cell in enumerate([*map(text, texts[:2]), *map(code, texts[2:])]):
        files[f"below{n}.ipynb"] = with_cell(cell, 99)
    files["word/quiz.ipynb"] = with_cell(code("import os  # see answer.docx"), 1)
    files |= {"word/answer.docx": "PK", "loose.ipynb": BLANK, "loose.md": "By symmetry."}
    files["script/quiz.ipynb"] = quiz("", "")
    files["script/quiz.py"] = SQUARES + "\n\n# Why is it so?\n\n# YOUR ANSWER HERE"
    grade(files)
    assert grades(out)["script"]["status"] == "graded"
    assert {name for name, row in grades(out).items() if row["why"] == "0"} == zeros
    assert "Name:" not in (out / "written.html").read_text()


def colab_export(cells):
    """Text cells that follow each other share one string, and the first ones share the header's."""
    parts = [
        "02.ipynb\n\nAutomatically generated by Colab.\n\nOriginal file is located at\n    URL"
    ]
    script = "# -*- coding: utf-8 -*-\n"
    for cell in [*cells, code("")]:
        source = cell["source"].partition("\n### BEGIN HIDDEN")[0]
        if cell["cell_type"] != "code":
            parts.append(source)
            continue
        if parts:
            joined, parts = "\n\n".join(parts), []
            script += f'"""{joined}' + "\n" * ("\n" in joined) + '"""\n\n'
        if source.startswith("%%"):
            source = (
                "# Commented out IPython magic to ensure Python compatibility.\n%%" + source[2:]
            )
            source = source.replace("\n", "\n# ")
        script += source + "\n\n"
    return script


@pytest.mark.parametrize("answer", [r"It has $\xi_n > 1$." + "\n\nSo it is C.", "YOUR ANSWER HERE"])
def test_colabs_export_has_its_answer_in_a_string(answer, tmp_path):
    cells = cells_of("02_soft_margin", one_wrong_label=answer)
    cells[4]["source"] = "%%time\n" + cells[4]["source"]
    source, out = write(tmp_path / "in", {"ada.py": colab_export(cells)}), tmp_path / "out"
    command("grade", 2, source, "--out", out)
    found = json.loads((out / "records/ada.json").read_bytes())["answers"]
    assert found == {"one_wrong_label": answer.replace("YOUR ANSWER HERE", ""), "": ""}
    assert grades(out)["ada"]["total"] == "9"


def test_a_feedback_page_has_question_answer_and_comment_and_fits_a_phone(tmp_path, browser):
    long = "$" + " + ".join(f"a_{{{n}}}" for n in range(40)) + "$"
    wrong = "def slacks(X, t, w, b):\n    return 1 - t * (X @ w + b)"
    work = dump(cells_of("02_soft_margin", one_wrong_label=f"It is {long}.", slacks=wrong))
    source, out = write(tmp_path / "in", {"ada.ipynb": work}), tmp_path / "out"
    with browser.new_page(viewport={"width": 390, "height": 800}) as page:

        def look():
            command("grade", 2, source, "--out", out)
            page.goto((out / "feedback/ada.html").as_uri())
            sections = page.locator("section").all()
            return page.inner_text("main"), [each.get_attribute("class") for each in sections]

        shown, colours = look()
        assert "8 of 9 points so far" in shown and "labelled malignant by mistake" in shown
        assert colours == ["wrong", "right", "right", "right", "waiting"]
        fill_in(out / "marks.csv", {"student": "ada"}, mark="1", comment="Why is $a_n = C$?")
        add(out, "ada,slacks,1\nada,bias,0")
        shown, colours = look()
        assert "7 of 11 points" in shown and "so far" not in shown and "$" not in shown
        assert colours == ["right", "right", "right", "wrong", "partly"]
        labels = page.locator("section").last.locator("h4").all_inner_texts()
        assert labels == ["Your answer", "Your marker's comment"]
        page.eval_on_selector_all("details", "all => all.forEach(each => each.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_the_mark_scheme_reaches_the_marker_and_no_student(grade, out, tmp_path):
    scheme = "Why is it so?\\n=== BEGIN MARK SCHEME ===\\nSECRET\\n=== END MARK SCHEME ==="
    source = quiz(answer="MODEL").replace("Why is it so?", scheme)
    (tmp_path / "quiz.ipynb").write_text(source)
    grade({"ada.ipynb": BLANK, "bo.ipynb": quiz()})
    assert [row["why"] for row in grades(out).values()] == ["0", ""]
    for_marker, for_student = ((out / p).read_text() for p in ("written.html", "feedback/ada.html"))
    assert "SECRET" in for_marker and "MODEL" in for_marker and "Why is it so?" in for_student
    assert "SECRET" not in for_student and "MODEL" not in for_student


def test_formulas_are_typeset_and_do_nothing_else(grade, out, browser):
    right = [
        r"$\alpha_n < C$",
        r"$$\boldsymbol\alpha^\top \mathbf K \operatorname{diag}(t)$$",
        r"\begin{align} a &= b \\ c &\le \tfrac12 \end{align}",
        r"$\text{<script>x</script>}$",
    ]
    as_typed = [
        r"$\href{page.html}{x}$",
        r"$\require{html}$",
        r"$\style{color: red}{x}$",
        r"$\def\alpha{\beta}$",
        r"$\newcommand{\alpha}{\beta}$",
        r"$\DeclareMathOperator{\alpha}{beta}$",
        r"$\mmlToken{mi}[href='page.html']{x}$",
        r"$\frac{1}$",
        r"$x^{2$",
        r"$\unknown x$",
        r"$\begin{alignat}{999999999} x \end{alignat}$",
        "</p><script>document.title = 1</script><a href=page.html>x</a>",
        "[a link](page.html) ![a picture](page.png)",
    ]
    stray = "$x^2 and so on to $y$"
    answer = "\n".join([*as_typed, *right, r"It costs \$5."])
    grade({"ada.ipynb": quiz(SQUARES, answer=answer), "bo.ipynb": quiz(answer=stray)})
    with browser.new_page() as page:
        asked = []
        page.on("request", lambda request: asked.append(request.url))
        page.goto(url := (out / "written.html").as_uri())
        formulas = page.locator("section :has(> math)").all()
        assert [formula.get_attribute("title") for formula in formulas] == right
        assert "𝜶" in formulas[1].text_content() and "𝐊" in formulas[1].text_content()
        shown = page.inner_text("body")
        assert [text for text in [*as_typed, stray, "costs $5."] if text not in shown] == []
        assert page.locator("a, script, img").count() == 0 and asked == [url]
