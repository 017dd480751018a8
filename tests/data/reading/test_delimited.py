import csv
import gzip
import io
import unicodedata

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from whybox import InputError, Notice, read_table
from whybox.data.reading import grid

pytestmark = pytest.mark.filterwarnings("ignore::whybox.Notice")

TRUTH = pd.DataFrame(
    {
        "age": [34, 45, 29, 51],
        "income": [52000.5, 1200.25, np.nan, -300.75],
        "city": ["Zürich", "Rome, IT", "None", "Oslo"],
        "member": [True, False, True, True],
    }
)
CLEAN = TRUTH.to_csv(index=False, lineterminator="\n")
EUROPEAN = TRUTH.to_csv(index=False, sep=";", decimal=",", lineterminator="\n")
VARIANTS = {
    "clean": CLEAN,
    "tabs": TRUTH.to_csv(index=False, sep="\t"),
    "pipes": TRUTH.to_csv(index=False, sep="|"),
    "decimal commas": EUROPEAN,
    "quoted decimal commas": TRUTH.to_csv(index=False, decimal=","),
    "thousands points": EUROPEAN.replace("52000", "52.000").replace("1200", "1.200"),
    "thousands spaces": EUROPEAN.replace("52000", "52\xa0000"),
    "thousands commas": CLEAN.replace("52000.5", '"52,000.5"'),
    "currency": CLEAN.replace("52000.5", '"$52,000.50"').replace("1200", "$1200"),
    "accountant's minus": CLEAN.replace("-300.75", "(300.75)"),
    "typographic minus": CLEAN.replace("-", "\u2212"),
    "all quoted": TRUTH.to_csv(index=False, quoting=csv.QUOTE_ALL),
    "single quotes": TRUTH.to_csv(index=False, quotechar="'", quoting=csv.QUOTE_ALL),
    "single quotes where needed": TRUTH.to_csv(index=False, quotechar="'"),
    "spaces between cells": TRUTH.to_csv(index=False, sep=" ", na_rep="NA"),
    "aligned": TRUTH.replace("Rome, IT", '"Rome, IT"').to_string(index=False),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16 without a mark": CLEAN.encode("utf-16-be"),
    "utf-32": CLEAN.encode("utf-32"),
    "dos end mark": CLEAN.encode("cp1252") + b"\x1a",
    "windows-1252": CLEAN.encode("cp1252"),
    "decomposed accents": unicodedata.normalize("NFD", CLEAN),
    "gzip": gzip.compress(CLEAN.encode()),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "spaces": EUROPEAN.replace(";", " ; "),
    "spaces before quotes": CLEAN.replace(',"', ', "'),
    "blank rows": "\n" + CLEAN.replace("\n", "\n\n,,,\n  \n"),
    "rows of separators": CLEAN + ",,,\n,,,\n",
    "title": "Customers, 2024\n\n" + CLEAN,
    "padded title": "Customers;;;\nExported by;me;;\n;;;\n" + EUROPEAN,
    "sep line": "sep=;\n" + EUROPEAN,
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators below the header": CLEAN.replace("e\n", "e,\n"),
    "totals": CLEAN + "Total,52900,,\n",
    "question mark": TRUTH.to_csv(index=False, na_rep="?"),
    "NA": TRUTH.to_csv(index=False, na_rep="NA"),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_file_as_people_save_it_reads_like_the_clean_one(saved, variant):
    assert_frame_equal(read_table(saved(VARIANTS[variant])), TRUTH)


NUMBERS = "a,b\n" + "".join(f"{i},{i}.5\n" for i in range(300))
FAULTS = {
    "empty": ("", "It is empty"),
    "no rows": ("a,b\n", "names but no rows"),
    "duplicates": ("a,b, a\n1,2,3\n", "duplicate column names: 'a'"),
    "stray word": (NUMBERS + "\n1,oops\n", "'b' holds numbers, but line 303 has 'oops'.*missing"),
    "a word in many rows": (NUMBERS + "1,unknown\n" * 400, "line 302 has 'unknown'"),
    "units row": ("a,b\nkg,cm\n1,2\n3,4\n", "line 2 has 'kg'.*skip"),
    "infinity": (NUMBERS + "1,inf\n", "'b' has an infinite value on line 302"),
    "one percentage": (NUMBERS + "1,5%\n", "line 302 has '5%'"),
    "mixed decimal marks": ("a;b\n1;0,5\n2;1,25\n3;2.5\n", "line 4 has '2.5'"),
    "thousand or fraction": ("a;b\nx;1,234\ny;5\n", "'1,234' on line 2 could be 1234 or 1.234"),
    "point among semicolons": ("a;b\nx;1.234\ny;5\n", "option decimal"),
    "long row": (NUMBERS + "1,2,3\n", "Line 302 has 3 cells"),
    "short row": (NUMBERS + "1\n2,3\n", "Line 302 has 1 cells"),
    "open quote": ('a,b\n1,x\n2,"y\n3,z\n4,w\n', "quote on line 3.*left open"),
    "no header": ("1,2.5,x\n3,4.5,y\n5,6.5,x\n", "Line 1 should name the columns.*header"),
    "no header, a gap": ("?,2.5,x\n3,4.5,y\n5,6.5,z\n", "looks like data"),
    "no header, words": ("young,yes\nold,no\n" * 5, "looks like data"),
    "no header, dates": ("2024-01-05,ann\n2024-02-06,bob\n", "looks like data"),
    "no header, spaces": ("A11 6 A34\nA12 48 A32\nA14 12 A34\n", "looks like data"),
    "binary": (bytes(range(256)), "not a table"),
    "json": ('[{"a": 1, "b": 2},\n{"a": 3, "b": 4}]', "JSON"),
    "json lines": ('{"a": 1, "b": 2}\n{"a": 3, "b": 4}\n', "JSON"),
    "indented json": ('[\n  {\n    "a": 1\n  }\n]', "JSON"),
    "json arrays": ('[["a", "b"],\n[1, 2]]', "JSON"),
    "xml": ("<rows>\n  <row>1</row>\n</rows>\n", "XML"),
    "html table": ('<table style="a;b"><tr><td>1</td></tr>\n</table>\n', "HTML"),
    "web page": ("<!DOCTYPE html>\n<html>\n", "HTML"),
    "old workbook": (b"\xd0\xcf\x11\xe0" + bytes(100), "xls"),
    "cut gzip": (gzip.compress(NUMBERS.encode())[:-20], "ended before"),
    "too wide": ((",".join(f"c{j}" for j in range(20_001)) + "\n") * 2, "limit is 20,000"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_named(saved, fault):
    content, message = FAULTS[fault]
    with pytest.raises(InputError, match=message):
        read_table(saved(content))


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        ("a;b\nx;1,234\ny;5\n", {"decimal": ","}, [1.234, 5]),
        ("a;b\nx;1,234\ny;5\n", {"decimal": "."}, [1234, 5]),
        ("b;c\n1.234;0,5\n5;1\n", {}, [1234, 5]),  # the other column tells
        ("b;c\n1.234;0.5\n5;1\n", {}, [1.234, 5]),
        ("a,b\nx,1.234\ny,5\n", {}, [1.234, 5]),
        ("a,b\n1,2\n2,oops\n3,4\n", {"missing": "oops"}, [2, None, 4]),
        ("a,b\n1,2.5\n2,-999.0\n", {"missing": [-999]}, [2.5, None]),
        ("a,b\n1,2\n2,-999.0\n", {"missing": [-999]}, [2, None]),
        ("a,b\n1,2\n2,oops\n3,4\n", {"skip": [3]}, [2, 4]),
        ("a,b\n1,2\n2,oops\n3,4\n", {"categorical": ["b"]}, ["2", "oops", "4"]),
        ("a,b\n1,2\n2,?\n3,4\n", {"categorical": ["b"]}, [2, None, 4]),
        ("a,b\n1,NA\n2,DE\n", {"not_missing": ["NA"]}, ["NA", "DE"]),
        ("a,b\n1,007\n2,7\n", {}, ["007", "7"]),
        ("a,b\n1,007\n2,7\n", {"numeric": ["b"]}, [7, 7]),
        ("a,b\n1,12345678901234567890123\n", {}, ["12345678901234567890123"]),
        ("a,b\n1,0x1F\n2,0x20\n", {}, ["0x1F", "0x20"]),
        ("a,b\n1,5%\n2,12.5 %\n", {}, [5, 12.5]),
        ("a,b\n1,Москва\n".encode("cp1251"), {"encoding": "cp1251"}, ["Москва"]),
        ("x,y\na,b\n1,2\n", {"header": 2}, [2]),
        ("a  b\n 1  2 \n3 4\n", {"separator": "space"}, [2, 4]),
        (",b\n0,x\n1,y\n", {}, ["x", "y"]),
        ("a,b,c\nx,y,\nx,z,\nx,w,v\n", {}, ["y", "z", "w"]),
        ("a,b\nSum,1\nMean,2\nSum,3\n", {}, [1, 2, 3]),
        ("b\n1\n2\n", {}, [1, 2]),
        ("```\nb\n1\n2\n```\n", {}, [1, 2]),
        ("b\n" + "x\ny\n" * 50 + "\x1a", {}, ["x", "y"] * 50),
        ("a,b\n1,è\n".encode("cp1252"), {}, ["è"]),
        ("a,b\n1,Łódź\n".encode("cp1250"), {"encoding": "cp1250"}, ["Łódź"]),
        ('"b"\n1\n'.encode("utf-8-sig"), {"encoding": "UTF8"}, [1]),
        ("a,b\n1,NA\n2,DE\n3,\n4,FR\n5,US\n", {}, ["NA", "DE", None, "FR", "US"]),
        ("a,b\n1,NA\n2,DE\n4,FR\n5,US\n", {"missing": "NA"}, [None, "DE", "FR", "US"]),
        ("a,b\n1,'90s\n2,'Tis'\n3,the 80s'\n", {}, ["'90s", "'Tis'", "the 80s'"]),
        ("a,b\n1,\"['x', 'y']\"\n2,\"z, 'w'\"\n", {}, ["['x', 'y']", "z, 'w'"]),
        ("a,b\n1,'O''Neil'\n2,'x'\n", {}, ["O'Neil", "x"]),
        ("a,b\n1,'O\\'Neil'\n2,x\n", {}, ["O'Neil", "x"]),
        ("a,b\n" + "1,x\n" * 200 + "2,'y, z'\n", {}, ["x"] * 200 + ["y, z"]),
        ("b\nNew York\nSan Jose\nRome\n", {}, ["New York", "San Jose", "Rome"]),
        ("My report\nfirst name,b\nAnn Lee,3\nBo Li,4\n", {}, [3, 4]),
        ("loan term,b\n36 months,A\n60 months,B\n", {}, ["A", "B"]),
        ("loan term\tb\n36 months\tA\n60 months\tB\n", {}, ["A", "B"]),
        ("A title\n\na\tb\n0.25\tz\n", {}, ["z"]),
        ("a b\n1,5 2,5\n3,5 4,5\n", {}, [2.5, 4.5]),
        ('a  b\tc\n1.0   8\t"ford pinto"\n2.0   4\t"vw"\n', {}, [8, 4]),
        ("Report\n\na b\nx 1\ny 2\nz 3\n", {}, [1, 2, 3]),
    ],
)
def test_options_and_context_settle_a_column(saved, content, options, expected):
    column = read_table(saved(content), **options)["b"]
    assert [None if pd.isna(value) else value for value in column] == expected


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize(
    "name", ["<lod", "<ticker>", "<b>dose</b>", "<?", "<!", "[[1]]", "[{x}]", "{", "PAR1", "ID3"]
)
def test_a_name_is_not_taken_for_another_format(saved, name, separator):
    table = read_table(saved(f"{name},<date>\n1,2\n3,4\n".replace(",", separator)))
    assert table.to_dict("list") == {name: [1, 3], "<date>": [2, 4]}


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16-le"])
def test_an_accent_may_come_late(saved, encoding):
    path = saved(("a,b\n" + "1,plain\n" * 200_000 + "2,café\n").encode(encoding))
    assert read_table(path)["b"].iloc[-1] == "café"


LONG = 2**53 + 1


@pytest.mark.parametrize(
    ("cells", "options", "expected"),
    [
        ([LONG, "", LONG - 1], {}, [LONG, None, LONG - 1]),
        ([-LONG, "NA", 1], {}, [-LONG, None, 1]),
        ([f"{LONG:,}", "", 1], {"decimal": "."}, [LONG, None, 1]),
        ([LONG, "", LONG - 1], {"categorical": "id"}, [LONG, None, LONG - 1]),
        ([LONG, -999, LONG - 1], {"missing": [-999]}, [LONG, None, LONG - 1]),
        ([LONG, LONG - 1], {"missing": [LONG]}, [None, LONG - 1]),
        ([-(2**70), -(2**70) - 1], {}, [str(-(2**70)), str(-(2**70) - 1)]),
        ([f"{LONG}.0", f"{LONG - 1}.0"], {}, [f"{LONG}.0", f"{LONG - 1}.0"]),
        (["1e20", "1.0E20"], {}, [1e20, 1e20]),
    ],
)
def test_long_numbers_keep_their_digits(saved, cells, options, expected):
    column = read_table(saved("id;y\n" + "".join(f"{cell};a\n" for cell in cells)), **options)["id"]
    assert [None if pd.isna(value) else value for value in column.astype(object)] == expected


def test_short_whole_numbers_beside_a_missing_value_are_floats(saved):
    assert read_table(saved("a,b\n1,x\n,y\n"))["a"].dtype == float


def test_a_file_without_a_header_keeps_its_first_row(saved):
    assert read_table(saved("1,2\n3,4\n"), header=0).to_dict("list") == {"x0": [1, 3], "x1": [2, 4]}


@pytest.mark.filterwarnings("error::whybox.Notice")
@pytest.mark.parametrize(
    "content",
    ["smoker,plan,zone\n" + "smoker,a,n\nnever,b,s\n" * 5, "q1,q2\n1,2\n3,4\n", "0,1\n1,2\n3,4\n"],
)
def test_names_that_are_plainly_names_get_no_notice(saved, content):
    assert ",".join(read_table(saved(content))) == content.split()[0]


def test_a_dropped_column_cannot_fail(saved):
    assert list(read_table(saved(NUMBERS + "1,oops\n"), drop="b")) == ["a"]


@pytest.mark.parametrize(
    ("content", "notice"),
    [
        (VARIANTS["title"], "line 3 as the header"),
        (VARIANTS["totals"], "Skipped line 6"),
        (VARIANTS["windows-1252"], "as cp1252"),
        ("ann,rome\nbob,oslo\ncy,bern\n", "line 1 .* may be data"),
        ("unknown,2.5,7\n1,3.5,8\n2,4.5,9\n", "line 1 .* may be data"),
        ("a,b\n" + "x,1\nx,2\nx,3+\n" * 5, r"line 4 has '3\+', so it is read as text"),
        ("a,b\n1,good\n2,Good\n", "both 'good' and 'Good'"),
    ],
)
def test_a_choice_is_announced(saved, content, notice):
    with pytest.warns(Notice, match=notice):
        read_table(saved(content))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"drop": ["agee"]}, "Did you mean 'age'"),
        ({"separator": ";;"}, "one character"),
        ({"decimal": "x"}, "decimal mark"),
        ({"encoding": "rot13"}, "Unknown encoding"),
        ({"encoding": "ascii"}, "option encoding"),
        ({"header": 99}, "nothing from line 99"),
        ({"skip": [0]}, "at least 1"),
        ({"sheet": "one"}, "option sheet does not apply"),
        ({"numeric": ["city"]}, "line 2 has 'Zürich'"),
    ],
)
def test_a_bad_option_is_named(saved, options, message):
    with pytest.raises(InputError, match=message):
        read_table(saved(CLEAN), **options)


def test_a_path_that_is_no_file_is_named(tmp_path):
    with pytest.raises(InputError, match="no such file"):
        read_table(tmp_path / "absent.csv")
    with pytest.raises(InputError, match="not a file"):
        read_table(tmp_path)


def test_a_huge_file_is_refused_unread(saved):
    path = saved(CLEAN)
    with path.open("r+b") as file:
        file.truncate(grid.MAX_BYTES + 1)  # sparse, so it takes no room
    with pytest.raises(InputError, match="16 GB"):
        read_table(path)


WORDS = st.sampled_from(["x", "None", "é ü", "a,b", "a;b", 'say "hi"', "two\nlines", "<b>", None])
FRACTIONS = st.floats(-1e9, 1e9).filter(lambda x: x % 1) | st.none()


@st.composite
def tables(draw):
    rows = draw(st.integers(1, 12))
    columns = {"first": [0.25] * rows}  # settles the decimal mark, and keeps rows from being blank
    kinds = st.sampled_from([WORDS, FRACTIONS, st.integers(-(2**62), 2**62)])
    for j, kind in enumerate(draw(st.lists(kinds, min_size=1, max_size=4))):
        columns[f"c {j}"] = draw(st.lists(kind, min_size=rows, max_size=rows))
    return pd.DataFrame(columns).dropna(axis=1, how="all").assign(last="z")


@settings(max_examples=80)
@given(
    table=tables(),
    separator=st.sampled_from(",;\t|"),
    decimal=st.sampled_from(".,"),
    ending=st.sampled_from(["\n", "\r\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    above=st.sampled_from(["", "\n\n", "A title\n\n"]),
)
def test_the_reader_gives_back_what_was_saved(
    tmp_path_factory, table, separator, decimal, ending, encoding, above
):
    text = io.StringIO()
    table.to_csv(text, index=False, sep=separator, decimal=decimal, lineterminator=ending)
    path = tmp_path_factory.getbasetemp() / "random.csv"
    path.write_bytes((above + text.getvalue()).encode(encoding))
    assert_frame_equal(read_table(path), table, check_exact=True)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@settings(max_examples=300)
@given(st.lists(st.sampled_from([*',,;\n\n"a1. -?\t\r%', "0.5", "é", "Total", "\0"]), max_size=25))
def test_any_text_gives_a_table_or_an_input_error(tmp_path_factory, pieces):
    path = tmp_path_factory.getbasetemp() / "noise.csv"
    path.write_bytes("".join(pieces).encode())
    try:
        assert not read_table(path).empty
    except InputError as error:
        assert str(path) in str(error)
