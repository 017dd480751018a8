import datetime
import zipfile
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest
from pandas.testing import assert_frame_equal

from whybox import InputError, read_table

pytestmark = pytest.mark.filterwarnings("ignore::whybox.Notice")

TRUTH = pd.DataFrame(
    {"age": [34, 45, 29], "ratio": [1.234, np.nan, 2.125], "city": ["Zürich", "None", "it's, so"]}
)
ROWS = [
    ["age", "ratio", "city"],
    [34, 1.234, "Zürich"],
    [45, None, "None"],
    [29, 2.125, "it's, so"],
]
ARFF = r"""% a comment
@RELATION people
@attribute age INTEGER
@attribute 'ratio' real
@attribute city string

@data
34, 1.234, Zürich
% another
45,?,None
29,2.125, 'it\'s, so'
"""


@pytest.fixture
def workbook(tmp_path):
    def save(**sheets):
        book = openpyxl.Workbook()
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return save


@pytest.mark.parametrize(
    "rows",
    [
        ROWS,
        [["A title"], [], *ROWS[:2], [], *ROWS[2:], ["Total", 3.359]],
        [[None, *row] for row in ROWS],
        [[" age ", "ratio", "city"], ["34", 1.234, " Zürich"], [45, "NA", "None"], ROWS[3]],
    ],
)
def test_a_workbook_reads_like_the_clean_table(workbook, rows):
    assert_frame_equal(read_table(workbook(notes=[["Read me"]], data=rows)), TRUTH)


def test_a_stored_number_is_not_swayed_by_text_with_decimal_commas(workbook):
    table = read_table(workbook(data=[["a", "b"], [1.234, "0,5"], ["?", "1,5"], [2.125, "2"]]))
    np.testing.assert_array_equal(table, [[1.234, 0.5], [np.nan, 1.5], [2.125, 2]])


def test_a_date_cell_reads_as_in_a_csv(workbook):
    table = read_table(workbook(data=[["day", "n"], [datetime.date(2024, 2, 1), 1]]))
    assert table["day"].tolist() == ["2024-02-01"]


def test_several_sheets_need_a_choice(workbook):
    path = workbook(old=ROWS[:3], new=ROWS)
    with pytest.raises(InputError, match=r"'old', 'new'.*option sheet"):
        read_table(path)
    assert_frame_equal(read_table(path, sheet="new"), TRUTH)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([*ROWS, ["#DIV/0!", 1, "x"]], "line 5 has '#DIV/0!'"),
        ([*ROWS, ["=A2+1", 1, "x"]], "Line 5 has a formula"),
        ([], "empty"),
    ],
)
def test_a_fault_in_a_sheet_is_named(workbook, rows, message):
    with pytest.raises(InputError, match=message):
        read_table(workbook(data=rows))


def test_a_damaged_or_foreign_archive_is_named(workbook, saved, tmp_path):
    with pytest.raises(InputError, match="damaged"):
        read_table(saved(workbook(data=ROWS).read_bytes()[:500], "cut.xlsx"))
    with zipfile.ZipFile(tmp_path / "data.zip", "w") as archive:
        archive.writestr("data.csv", "a,b\n1,2\n")
    with pytest.raises(InputError, match="Unpack"):
        read_table(tmp_path / "data.zip")


def test_parquet_keeps_its_types(tmp_path, saved):
    table = TRUTH.assign(
        code=["1", "2", "1"],
        answer=["true", "false", "true"],
        grade=pd.Categorical(["b", "a", "b"], ["b", "a"], ordered=True),
        small=np.float32([0.1, 0.2, 0.3]),
        day=pd.to_datetime(["2024-01-01"] * 3),
    )
    table.set_axis([7, 3, 5]).to_parquet(tmp_path / "table.parquet")
    assert_frame_equal(read_table(tmp_path / "table.parquet"), table)
    with pytest.raises(InputError, match="not a whole Parquet file"):
        read_table(saved((tmp_path / "table.parquet").read_bytes()[:-30], "cut.parquet"))


IDS = [2**53 + 1, None, 2**53]


@pytest.mark.parametrize("stored", [pa.int64(), pa.uint64(), pa.decimal128(38, 0)])
def test_long_ids_in_parquet_keep_their_digits(tmp_path, stored):
    pyarrow.parquet.write_table(pa.table({"id": pa.array(IDS, stored)}), tmp_path / "ids.parquet")
    assert read_table(tmp_path / "ids.parquet")["id"].tolist() == [IDS[0], pd.NA, IDS[2]]


def test_long_ids_in_a_workbook_keep_their_digits(workbook):
    path = workbook(data=[["id", "y"], *([n and str(n), "a"] for n in IDS)])
    assert read_table(path)["id"].tolist() == [IDS[0], pd.NA, IDS[2]]


def test_parquet_types_hold_under_padded_names(tmp_path):
    table = pa.table({" code ": ["1", "2"], " price ": [Decimal("1.50"), Decimal("2.25")]})
    pyarrow.parquet.write_table(table, tmp_path / "padded.parquet")
    found = read_table(tmp_path / "padded.parquet").to_dict("list")
    assert found == {"code": ["1", "2"], "price": [1.5, 2.25]}


@pytest.mark.parametrize(
    ("attribute", "cells", "options", "expected"),
    [
        ("x real", ["007", "010"], {}, [7, 10]),
        ("x INTEGER", ["007", "010"], {"categorical": "x"}, ["007", "010"]),
        ("x numeric", [10**22, 1], {}, [1e22, 1]),
        ("x integer", [10**22, 10**22 + 1], {}, [str(10**22), str(10**22 + 1)]),
        ("x integer", [IDS[0], "?"], {}, [IDS[0], pd.NA]),
        ("x{01,02}", ["01", "02"], {}, ["01", "02"]),
        ("x {01,02}", ["01", "02"], {"numeric": "x"}, [1, 2]),
        ("'e\u0301' string", [1, 2], {}, ["1", "2"]),
        ("x date 'yyyyMMdd'", [20240201], {}, ["20240201"]),
        ("x string", ["New York", "O'Neil"], {}, ["New York", "O'Neil"]),
    ],
)
def test_an_attribute_has_its_declared_type(saved, attribute, cells, options, expected):
    content = f"@relation r\n@attribute {attribute}\n@data\n" + "\n".join(map(str, cells))
    assert read_table(saved(content, "d.arff"), **options).iloc[:, 0].tolist() == expected


def test_arff_reads_like_the_clean_table(saved):
    assert_frame_equal(read_table(saved(ARFF.replace("\n", "\r\n"), "people.ARFF")), TRUTH)


def test_a_nominal_attribute_is_categorical(saved):
    table = read_table(saved(ARFF.replace("INTEGER", "{29,34,45}"), "people.arff"))
    assert table["age"].cat.categories.tolist() == [29, 34, 45]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (ARFF + "1,2\n", "Line 12 has 2 cells"),
        (ARFF + "{0 1}\n", "sparse"),
        (ARFF + "old,1,x\n", "line 12 has 'old'"),
        (ARFF.replace("string", "real"), "line 8 has 'Zürich'.*categorical"),
        (ARFF.replace("string", "relational"), "Line 5 should be"),
        ("", "empty"),
    ],
)
def test_a_fault_in_arff_is_named(saved, content, message):
    with pytest.raises(InputError, match=message):
        read_table(saved(content, "people.arff"))
