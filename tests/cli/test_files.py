"""Files as people save them give the table that the clean file gives, or a clear error."""

import gzip

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from scipy import io, sparse

from enet_path.cli.files import Conventions, Table, find_names, read_matrix, read_vector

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
    return {name: column.to_list() for name, column in table.take(table.names).items()}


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
        (bytes(range(256)), "not text"),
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
    assert columns["region"] == ["NA", "EU"] and np.isnan(columns["y"][0])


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
    assert isinstance(vector, pl.Series) and vector.to_list() == expected


def test_names_as_typed():
    assert find_names(["salary", "a"], ["Salary", "A", "a"], "f") == ["Salary", "a"]
    with pytest.raises(ValueError, match="Did you mean 'Salary'"):
        find_names(["salery"], ["Salary", "Hits"], "f")
    with pytest.raises(ValueError, match="could be any of 'AB', 'ab'"):
        find_names(["Ab"], ["AB", "ab"], "f")
