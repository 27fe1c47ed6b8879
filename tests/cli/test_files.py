"""Files as people save them give the table that the clean file gives, or a clear error."""

import bz2
import gzip
import lzma
import re
import zipfile
from datetime import time, timedelta

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from scipy import io, sparse

import enet_path
from enet_path.cli.names import find_names
from enet_path.cli.readers import Conventions, Table, parquet, read_matrix, read_vector

CLEAN = """Größe,income,town,smoker,y
1.72,1250,São Paulo,true,10.25
-0.5,23400,Łódź,false,1400.5
1.655,980,São Paulo,false,9
"""
EXPECTED = {
    "Größe": [1.72, -0.5, 1.655],
    "income": [1250, 23400, 980],
    "town": ["São Paulo", "Łódź", "São Paulo"],
    "smoker": [True, False, False],
    "y": [10.25, 1400.5, 9],
}
GERMAN = CLEAN.replace(",", ";").replace(".", ",")


def quoted(text, delimiter):
    rows = (line.split(",") for line in text.splitlines())
    return "\n".join(delimiter.join(f'"{cell}"' for cell in row) for row in rows)


def row_named(heading, text):
    header, *rows = text.splitlines()
    delimiter = "\t" if "\t" in text else ","
    return "\n".join([heading + header, *(f"r{i}{delimiter}{row}" for i, row in enumerate(rows))])


def read(file, content=None, **conventions):
    if content is not None:
        file.write_bytes(content.encode() if isinstance(content, str) else content)
    table = Table(file, ["Y"], Conventions(**conventions))
    return {name: column.to_pylist() for name, column in table.take(table.names).items()}


SAVED = {
    "clean": CLEAN,
    "semicolons and decimal commas": GERMAN,
    "points between thousands": GERMAN.replace("23400", "23.400").replace("1400", "1.400"),
    "commas between thousands": CLEAN.replace("23400", '"23,400"'),
    "spaces between thousands": GERMAN.replace("23400", "23\u00a0400"),
    "tabs": CLEAN.replace(",", "\t"),
    "tabs and decimal commas": GERMAN.replace(";", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces": quoted(CLEAN, " "),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "UTF-16, big-endian": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "title": "Survey, second wave\n\n" + CLEAN,
    "padded title that is the target's name": "y,,,,\nExported:,today,,,\n" + CLEAN,
    "sep line": "sep=;\n" + GERMAN,
    "empty rows": "\n" + CLEAN.replace("\n", "\n,,,,\n  \n"),
    "stray spaces": CLEAN.replace(",", " , ").replace("\n", " \n"),
    "spaces around quotes": quoted(CLEAN, " , "),
    "trailing delimiters": CLEAN.replace("\n", ",\n"),
    "R's write.csv": row_named('"",', CLEAN),
    "R's write.table": row_named("", CLEAN.replace(",", "\t")),
    "pandas' index, twice saved": row_named("Unnamed: 0,", CLEAN),
    "capitals and a real minus": CLEAN.replace("true", "TRUE").replace("-", "−"),
    "decomposed accents": CLEAN.replace("ã", "a\u0303", 1),
}


@pytest.mark.parametrize("form", SAVED)
def test_saved_forms(tmp_path, form):
    assert read(tmp_path / "data.csv", SAVED[form]) == EXPECTED


def test_windows_encodings(tmp_path):
    western = CLEAN.replace("Łódź", "Cœur €").encode("cp1252")
    assert read(tmp_path / "a.csv", western)["town"][:2] == ["São Paulo", "Cœur €"]
    assert read(tmp_path / "a.csv", "y\nЁж\n".encode("cp1251"), encoding="cp1251") == {"y": ["Ёж"]}


@settings(max_examples=150, deadline=None, derandomize=True)
@given(
    word=st.text(st.characters(categories=["Lu", "Ll", "Lo", "Sc"]), max_size=8),
    numbers=st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1, max_size=5),
    delimiter=st.sampled_from(",;\t"),
    decimal=st.sampled_from(".,"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_what_pandas_writes(tmp_path_factory, word, numbers, delimiter, decimal, encoding):
    columns = {f'a{delimiter} "{word}"': [0.5] * len(numbers), "y": numbers}
    file = tmp_path_factory.getbasetemp() / "written.csv"
    pd.DataFrame(columns).to_csv(file, sep=delimiter, decimal=decimal, encoding=encoding)
    assert read(file) == columns


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("x;y\n1,234;5\n", "'1,234' in column 'x' could be a decimal .* --decimal"),
        ("x;y\n5;1.234\n", "'1.234' in column 'y' could be a decimal"),
        ("x;y\n1.5;2,5\n", "mixed: '1.5' in column 'x', and '2,5' in column 'y'"),
        ("x,y\n1,2\n\n3,4,5\n", "line 4 has 3 cells but the header has 2"),
        ("x,y\n1,5,2\n3,5,4\n", "line 2 has 3 cells"),
        (CLEAN + "1.7,12", "line 5 has 2 cells"),
        ('y,x\n1,"a\n2,"b\n3,c\n', "line 2 has a stray quotation mark"),
        ("x,x,y\n1,2,3\n", "more than once: 'x'"),
        ("x,,y\n1,2,3\n", "column 2 has values but no name"),
        ("id,y\na,1\nb,2\nTotal,3\n", "'Total', looks like a summary"),
        ("\n\n", "empty"),
        (bytes(range(128)), "not text"),
    ],
)
def test_doubt_is_an_error(tmp_path, content, message):
    with pytest.raises(ValueError, match=message):
        read(tmp_path / "data.csv", content)


def test_a_value_is_not_taken_for_the_header(tmp_path):
    assert list(read(tmp_path / "data.csv", "dose,ill\n1.5,n\n2.5,y\n3.5,n\n")) == ["dose", "ill"]


def test_conventions_settle_doubt(tmp_path):
    file = tmp_path / "data.csv"
    assert read(file, "x;y\n1,234;5\n", decimal=",")["x"] == [1.234]
    assert read(file, "x;y\n1,234;5\n", decimal=".")["x"] == [1234]
    columns = read(file, "region,y\nNA,?\nEU,2\n", missing=["?"])
    assert columns["region"] == ["NA", "EU"] and columns["y"] == [None, 2]


def test_workbooks(tmp_path):
    book, file = openpyxl.Workbook(), tmp_path / "data.XLSX"
    book.active.append(["A cover sheet"])
    sheet = book.create_sheet("Data")
    for row in [["Title"], [], list(EXPECTED), *zip(*EXPECTED.values(), strict=True)]:
        sheet.append([None, *row])
    book.save(file)
    assert read(file) == EXPECTED
    book.copy_worksheet(sheet)
    book.save(file)
    with pytest.raises(ValueError, match=r"'Data', 'Data Copy'. Choose one with --sheet"):
        read(file)
    assert read(file, sheet="data copy") == EXPECTED


def test_parquet(tmp_path):
    pd.DataFrame(EXPECTED, index=[7, 3, 4]).to_parquet(tmp_path / "data[1].parquet")
    assert read(tmp_path / "data[1].parquet") == EXPECTED


@pytest.mark.parametrize("index", [["id"], ["id", "wave"]])
def test_a_parquet_index_is_no_feature(run, index):
    frame = pd.DataFrame({"id": 100 + np.arange(20) ** 2, "wave": "a", "x": np.arange(20) % 3})
    frame["y"] = frame["x"] + frame["id"] / 100
    frame[[*index, "x", "y"]].set_index(index).to_parquet("a.parquet")
    run("fit a.parquet -t y --alphas 0.1 -o fit.npz")
    assert enet_path.load("fit.npz").feature_names == ("x",)
    assert run("predict fit.npz a.parquet --alpha 0.1 --keep id").split()[1].startswith("100,")


@pytest.mark.parametrize(
    "when",
    [
        pd.period_range("2020-01", periods=4, freq="M"),
        pd.date_range("2020-01", periods=4),
        pd.to_timedelta([1, 2, 3, 4], unit="h"),
    ],
)
def test_parquet_dates_are_refused(run, when):
    pd.DataFrame({"when": when, "x": [1, 3, 2, 5], "y": [1, 2, 3, 4]}).to_parquet("a.parquet")
    run("fit a.parquet -t y -o fit.npz", error="'when' holds dates or times")
    run("fit a.parquet -t y --drop when --alphas 1 -o fit.npz")


def test_parquet_days_are_groups_but_lists_are_nothing(run):
    days, x = pd.date_range("2020-01", periods=4).repeat(3), np.arange(12)
    pd.DataFrame({"day": days, "x": x, "z": [[1]] * 12, "y": x % 5}).to_parquet("a.parquet")
    line = "fit a.parquet -t y --groups day --cv 4 --alphas 1 -o fit.npz"
    run(f"{line} --categorical z", error="'z' holds values of the type list")
    assert "4-fold" in run(f"{line} --drop z")


def test_a_very_wide_table(tmp_path):
    frame = pd.DataFrame(np.arange(6000.0).reshape(3, 2000)).add_prefix("g").assign(y=list("abc"))
    assert read(tmp_path / "a.csv", frame.to_csv()) == frame.to_dict("list")


def test_a_period_is_known_without_pandas():
    marked = pa.field("when", pa.int64(), metadata={"ARROW:extension:name": "pandas.period"})
    assert parquet._fault(marked) == "dates or times"


def workbook(file, cell=None, value=None, merge=None):
    book = openpyxl.Workbook()
    for row in [["Title"], ["x", "z", "y"], *([k, k * k, k % 3] for k in range(1, 6))]:
        book.active.append(row)
    book.active.merge_cells("A1:C1")
    for place in cell.split() if cell else ():
        book.active[place] = value
    if merge:
        book.active.merge_cells(merge)
    book.save(file)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"cell": "B3 B4 B5 B6 B7", "value": time(9, 30)}, "'z' holds times"),
        ({"cell": "B3 B4 B5 B6 B7", "value": timedelta(hours=30)}, "'z' holds times"),
        ({"cell": "B3 B4 B5 B6 B7", "value": "#REF!"}, "'z' holds the spreadsheet error #REF!"),
        ({"cell": "B5", "value": "#DIV/0!"}, "#DIV/0!, first in data row 3"),
        ({"cell": "B5", "value": "=A5*A5"}, "'z' holds a formula with no stored result"),
        ({"merge": "B4:B6"}, "'z' holds merged cells at B4:B6"),
    ],
)
def test_workbook_cells_that_are_not_values(run, change, message):
    workbook("a.xlsx", **change)
    run("fit a.xlsx -t y --drop-missing -o fit.npz", error=message)
    run("fit a.xlsx -t y --drop z --alphas 1 -o fit.npz")


@pytest.mark.parametrize(("stored", "expected"), [("9", 9), ("0", None)])
def test_a_formula_needs_a_real_result(tmp_path, stored, expected):
    """XlsxWriter stores 0 for every formula, and asks for a calculation on loading."""
    workbook(tmp_path / "bare.xlsx", "B5", "=A5*A5")
    with zipfile.ZipFile(tmp_path / "bare.xlsx") as old:
        parts = {name: old.read(name) for name in old.namelist()}
    with zipfile.ZipFile(file := tmp_path / "a.xlsx", "w") as new:
        for name, part in parts.items():
            new.writestr(name, re.sub(rb"<v ?/>|<v></v>", f"<v>{stored}</v>".encode(), part))
    if expected is None:
        with pytest.raises(ValueError, match=r"no stored result.* at B5"):
            read(file)
    else:
        assert read(file)["z"] == [1, 4, expected, 16, 25]


@pytest.mark.parametrize("units", ["m,EUR,,,kg", "(m),[€/year],-,yes/no,%", "m,,,,"])
def test_a_row_of_units_is_named(tmp_path, units):
    header, body = CLEAN.split("\n", 1)
    with pytest.raises(ValueError, match=r"line 3 has '\(?m\)?'.* row of units"):
        read(tmp_path / "a.csv", f"Title\n{header}\n{units}\n{body}")


@pytest.mark.parametrize(("ending", "module"), [("gz", gzip), ("bz2", bz2), ("XZ", lzma)])
def test_compressed_text(tmp_path, ending, module):
    file, content = tmp_path / f"a.csv.{ending}", module.compress(GERMAN.encode("utf-16"))
    assert read(file, content) == EXPECTED
    with pytest.raises(ValueError, match=f"cannot read .*{ending}"):
        read(file, content[:-9])


@pytest.mark.parametrize(
    ("content", "encoding", "message"),
    [
        ("y\na\né\n".encode("cp1252"), "utf-8", "line 3 is not valid utf-8"),
        ("y\né\n".encode(), "ascii", "line 2 is not valid ascii"),
        (b"y\n\x81\n", "cp1252", "line 2 is not valid cp1252"),
        ("y\né\n".encode("utf-8-sig") + b"\xff\n", None, "line 3 is not valid utf-8"),
        ("y\né\n".encode("utf-16")[:-1], None, "not valid utf-16"),
        ("y\né\n".encode("utf-8-sig"), "cp1252", "marked as utf-8"),
        ("y\n検査\n、\n".encode("shift-jis"), None, "--encoding"),
    ],
)
def test_an_encoding_must_fit(tmp_path, content, encoding, message):
    with pytest.raises(ValueError, match=message):
        read(tmp_path / "a.csv", content, encoding=encoding)


def market(file, field, *entries):
    banner = f"%%MatrixMarket matrix coordinate {field} general\n% note\n30 30 {len(entries)}\n"
    file.write_text(banner + "\n".join(entries))
    return read_matrix(file)[0].data.tolist()


@pytest.mark.parametrize("field", ["integer", "real"])
def test_matrix_market_values_are_read_whole(tmp_path, field):
    file = tmp_path / "a.mtx"
    assert market(file, field, "1 1 1e+05", " 1 2\t2.5 ", "1 3 -.5E1") == [1e5, 2.5, -5]
    for entry in ("1 1 1,5", "1 2.5 3", "1 1 2 3", "1 1 1.2.3", "1 1 1-2", "1 1 1e", "1 1 1D3"):
        with pytest.raises(ValueError, match="line 5 is not an entry"):
            market(file, field, "2 2 1", entry)


def test_an_archive_is_read_only_where_needed(run):
    X, y = np.random.default_rng(0).normal(size=(20, 2)), np.array([b"ill", b"well"] * 10)
    names = np.array([b"a", "é".encode()])
    np.savez("a.npz", X=X, y=y, feature_names=names, notes=np.array([{}]), format="mine")
    run("fit a.npz -t y --family binomial --alphas 1 -o fit.npz")
    about = enet_path.load("fit.npz").study.description
    assert (about.feature_names, about.class_names) == (("a", "é"), ("ill", "well"))
    run("fit a.npz -t notes -o other.npz", error="'notes' holds Python objects")


def test_sparse_indices_are_checked(tmp_path):
    np.savez(file := tmp_path / "a.npz", data=[1.0], indices=[99], indptr=[0, 1, 1], shape=(3, 2))
    with pytest.raises(ValueError, match="indices must be < 3"):
        read_matrix(file)


def test_matrices(tmp_path):
    X = sparse.random_array((6, 4), density=0.5, format="csc", rng=0)
    np.save(tmp_path / "X.npy", X.toarray())
    np.savez(tmp_path / "dense.npz", X=X.toarray(), y=np.arange(6))
    np.savez(tmp_path / "parts.npz", data=X.data, indices=X.indices, indptr=X.indptr, shape=X.shape)
    sparse.save_npz(tmp_path / "sparse.npz", X.tocsr())
    io.mmwrite(tmp_path / "X.mtx", X)
    (tmp_path / "X.mtx.gz").write_bytes(gzip.compress((tmp_path / "X.mtx").read_bytes()))
    for file in tmp_path.iterdir():
        assert_array_equal(sparse.csc_array(read_matrix(file)[0]).toarray(), X.toarray())
    assert isinstance(read_matrix(tmp_path / "X.npy")[0], np.memmap)


@pytest.mark.parametrize(
    ("content", "column", "expected"),
    [
        ("1.5\n2\n", "", [1.5, 2]),
        ("1.5e+00\n2e+00\n", "", [1.5, 2]),
        ("body mass\n1.5\n2\n", "", [1.5, 2]),
        ("no\nyes\nno\n", "", ["no", "yes", "no"]),
        ("ill\nno\nyes\n", "", ["no", "yes"]),
        ("id,bmi\na,1.5\nb,2\n", ":BMI", [1.5, 2]),
    ],
)
def test_vectors(tmp_path, content, column, expected):
    (tmp_path / "y.txt").write_text(content)
    vector = read_vector(f"{tmp_path / 'y.txt'}{column}", Conventions(), text=False)
    assert vector[0].to_pylist() == expected


def test_names_as_typed():
    assert find_names(["salary", "a"], ["Salary", "A", "a"], "f") == ["Salary", "a"]
    with pytest.raises(ValueError, match="Did you mean 'Salary'"):
        find_names(["salery"], ["Salary", "Hits"], "f")
    with pytest.raises(ValueError, match="could be any of 'AB', 'ab'"):
        find_names(["Ab"], ["AB", "ab"], "f")
