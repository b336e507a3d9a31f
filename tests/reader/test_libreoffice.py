"""Files as LibreOffice really saves them, and our own as it really opens them."""

import datetime
import os
import shutil
import subprocess

import numpy as np
import openpyxl
import pytest

from svmviz.data.reader import read_table
from svmviz.experiment.definition import Experiment
from svmviz.export.predictions import predictions_csv
from tests.experiment.test_files import choice, outcome

ROWS = 24
LABELS = ["größer"] * (ROWS // 2) + ["klein, fein"] * (ROWS // 2)
X = np.array([[1234.5 + 100 * n, -0.25 * (n % 7), n % 3 == 0] for n in range(ROWS)], dtype=float)
# The separator, the quote and the character set, as LibreOffice numbers them. Cells are as shown.
TEXT_FORMATS = {
    "commas, UTF-8": "44,34,76",
    "semicolons, Windows-1252": "59,34,1",
    "tabs, UTF-16": "9,34,65535",
}


@pytest.fixture(scope="module")
def convert(tmp_path_factory):
    if not (program := shutil.which("soffice")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("LibreOffice is not on the PATH")
    profile = f"-env:UserInstallation={tmp_path_factory.mktemp('profile').as_uri()}"

    def convert(paths, to, *options):
        folder = tmp_path_factory.mktemp("converted")
        command = [program, profile, "--headless", *options, "--convert-to", to, "--outdir", folder]
        subprocess.run([*command, *paths], check=True, capture_output=True, timeout=120)
        return [folder / f"{path.stem}.{to.partition(':')[0]}" for path in paths]

    return convert


@pytest.fixture(scope="module")
def books(tmp_path_factory):
    """A sheet as people make one, in English and in German. Its formulas have no values yet."""
    paths = []
    for language in ("409", "407"):
        book = openpyxl.Workbook()
        page = book.active
        page.append(["Messungen 2024"])
        page.merge_cells("A1:E1")
        page.append([])
        page.append(["Tag", "Preis", "Änderung", "geprüft", "Klasse"])
        for n, label in enumerate(LABELS):
            change = "=1/0" if n == 5 else f"=-MOD({n},7)/4"
            page.append([datetime.date(2024, 1, n + 1), X[n, 0], change, bool(X[n, 2]), label])
            page.cell(page.max_row, 2).number_format = f'[$-{language}]#,##0.00" €"'
            page.cell(page.max_row, 3).number_format = f"[$-{language}]0.00"
        page.append(["Summe", f"=SUM(B4:B{ROWS + 3})"])
        page.append([])
        page.append(["Quelle: Labor"])
        book.create_sheet("Notizen").append(["Nicht löschen"])
        paths.append(tmp_path_factory.mktemp("books") / f"{language}.xlsx")
        book.save(paths[-1])
    return paths


@pytest.mark.parametrize("kind", ["xlsx", *TEXT_FORMATS])
def test_what_it_saves_is_read(convert, books, kind):
    to = kind if kind == "xlsx" else f"csv:Text - txt - csv (StarCalc):{TEXT_FORMATS[kind]}"
    for path in convert(books, to):
        table = read_table(path)
        assert table.feature_names == ["Preis", "Änderung", "geprüft"]
        assert table.X.tolist() == np.delete(X, 5, axis=0).tolist()
        assert table.y.tolist() == LABELS[1:]
        assert (table.reading.skipped, table.reading.dropped_lines) == (3, (9,))


def test_it_opens_the_predictions_with_text_as_text_and_numbers_as_numbers(convert, tmp_path):
    rows = [f"{x[1]},{('Köln', '@home')[n % 2]},{('好', '=1+1')[n // 12]}" for n, x in enumerate(X)]
    result = outcome(Experiment(choice("\n".join(["=2*3,town,class", *rows]).encode())))
    path = tmp_path / "predictions.csv"
    path.write_bytes(predictions_csv(result))
    # With no window there is no import dialogue, so the character set is given here.
    page = openpyxl.load_workbook(convert([path], "xlsx", "--infilter=CSV:44,34,76")[0]).active
    columns = {name: values for name, *values in page.iter_cols(values_only=True)}
    assert not any(cell.data_type == "f" for row in page.iter_rows() for cell in row)
    assert columns["'=2*3"] == X[:, 1].tolist()
    assert (columns["town"][0], columns["class"][0], columns["class"][-1]) == (
        "Köln",
        "好",
        "'=1+1",
    )
    assert columns["f"] == pytest.approx(result.f.tolist())
