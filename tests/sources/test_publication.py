import datetime

import pymupdf
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from molgraph.sources import Publication, list_sources, open_document
from molgraph.sources.bibliography import read_bibliography
from molgraph.sources.front_page import Line, read_front_page
from molgraph.sources.publication import find_date, parse_name, parse_number, parse_url
from tests.sources.samples import opened, xml

seeded = settings(derandomize=True, deadline=None, database=None)


def summary(publication):
    return " ".join(str(field) for field in (publication.number, publication.date) if field)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("US9000001B2.pdf", "US-9000001-B2"),
        ("us9000001b2 (1).PDF", "US-9000001-B2"),
        ("US 9,000,001 B2.pdf", "US-9000001-B2"),
        ("US9000001.pdf", "US-9000001"),
        ("US9000001_p1.tif", "US-9000001"),
        ("US9000001_a_copy.pdf", "US-9000001"),
        ("US09000001-20160216-C00001.TIF", "US-9000001 2016-02-16"),
        ("US2016123456A1.pdf", "US-20160123456-A1"),
        ("USRE045001E1.pdf", "US-RE45001-E1"),
        ("P20170103-20170103/09/000/001/09000001.pdf", "US-9000001 2017-01-03"),
        ("FR_2500001_A1.pdf", "FR-2500001-A1"),
        ("EP123456A1.pdf", "EP-0123456-A1"),
        ("WO9712345A1.pdf", "WO-1997012345-A1"),
        ("WO03012345A2.pdf", "WO-2003012345-A2"),
        ("WO_2020_123456_A1.pdf", "WO-2020123456-A1"),
        ("JPH0812345A.pdf", "JP-H0812345-A"),
        ("KR1020160000001A.pdf", "KR-20160000001-A"),
        ("KR102000001B1_pages_10-20.pdf", "KR-102000001-B1"),
        ("EP18700001NWB1.zip", ""),
        ("CAS123456.png", ""),
        ("09000001.pdf", ""),
        ("notes on US9000001.pdf", ""),
    ],
)
def test_file_names(name, expected):
    assert summary(parse_url(f"file:///patents/{name}")) == expected


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (
            "US0090.00001B2 / (10) Patent No.: | US 9.000,001 B2 / (45) Date of Patent: | Feb. 16, 2016 / (54) ACIDS",
            "US-9000001-B2 2016-02-16",
        ),
        (
            "(12) Application (10) Pub. No.: US 2001/0O00001 A1 / (43) Pub. Date: Aug. 16, 2001 / (54) GLASS",
            "US-20010000001-A1 2001-08-16",
        ),
        (
            "United States Patent [19] / [11] Patent Number: 5,000,001 / [45] Date of Patent: Mar. 19,1991 / [54] A",
            "US-5000001 1991-03-19",
        ),
        (
            "(11) | EP 2 000 001 B1 / (45) Date of publication | (51) Int Cl. / 11.03.2020 / (22) Filed 22.04.2014",
            "EP-2000001-B1 2020-03-11",
        ),
        (
            "(43) Publication Date | (10) Publication Number / 6 August 2020 | WO 2020/000001 A1 / (51) C07D",
            "WO-2020000001-A1 2020-08-06",
        ),
        ("(10)申请公布号 CN 114000001 A / (43)申请公布日 2022.06.07 / (21)申请号", "CN-114000001-A 2022-06-07"),
        ("JP 2013-200001 A 2013.10.10 / (57)【要約】", "JP-2013200001-A 2013-10-10"),
        (
            "(12) 공개특허공보(A) | (11) 공개번호 10-2016-0000001 / (43) 공개일자 2016년04월14일 / (51) C03C",
            "KR-20160000001-A 2016-04-14",
        ),
        ("(12) United States Patent / (54) ACIDS | (56) References Cited / EP 0 123 456 A1 / US 5,000,001 A", ""),
        ("A route to the acids of / US 9,000,001 B2, revisited / Received 3 May 2020", ""),
        ("Journal of Acids / A new route / by way of / the patent / US 9,000,001 B2", ""),
    ],
)
def test_front_pages(rows, expected):
    lines = [
        Line(0.04 + 0.015 * row, 0.1 + 0.35 * column, text)
        for row, cells in enumerate(rows.split(" / "))
        for column, text in enumerate(cells.split(" | "))
    ]
    assert summary(read_front_page(reversed(lines))) == expected


@pytest.mark.parametrize(
    ("head", "title", "name", "number", "source"),
    [
        ("EP 2 000 001 B1", "", "EP14700001B1.pdf", "EP-2000001-B1", "front_page"),
        ("US 9,000,001 B2", "", "US8000001B1.pdf", "US-9000001-B2", "front_page"),
        ("US 9,000,007 B2", "US00000009000001B220160216", "US9000001.pdf", "US-9000001-B2", "metadata"),
        ("", "ACIDS - European Patent Office - EP 2000001 B1", "a.pdf", "EP-2000001-B1", "metadata"),
        ("", "US9000001 and its prior art", "paper.pdf", None, None),
        ("", "", "US9000001.pdf", "US-9000001", "file_name"),
    ],
)
def test_the_number_and_where_it_came_from(head, title, name, number, source, tmp_path):
    pdf = pymupdf.open()
    pdf.new_page().insert_text((250, 50), head)
    pdf.set_metadata({"title": title})
    publication = opened(tmp_path, pdf.tobytes(), name).publication
    assert (publication.number, publication.number_source) == (number, source)


@pytest.mark.parametrize(
    ("data", "number"),
    [
        (xml(), "US-9000001-B2"),
        (xml("WO", "WO2016/000001"), "WO-2016000001-B2"),
        (xml().replace(b"UTF-8", b"UTF-16").decode().encode("utf-16"), "US-9000001-B2"),
        (xml()[:-30], "US-9000001-B2"),
        (
            b'<ep-patent-document country="EP" doc-number="2000001" kind="B1" date-publ="20160216"><B540><B541>de'
            b"</B541><B542>Salze</B542><B541>en</B541><B542>Salts of cis acids</B542></B540></ep-patent-document>",
            "EP-2000001-B1",
        ),
        (
            b'<!DOCTYPE PATDOC SYSTEM "ST32.dtd"><PATDOC><B110><PDAT>06500001</PDAT></B110><B130>B1</B130>&lsqb;'
            b"<B140>20160216</B140><B190>US</B190><B540><PDAT>Salts of cis acids</PDAT></B540></PATDOC>",
            "US-6500001-B1",
        ),
    ],
    ids=["uspto", "wipo", "utf-16", "cut off", "epo", "uspto 2002"],
)
def test_office_xml(data, number):
    assert read_bibliography(data) == Publication(number, number[:2], datetime.date(2016, 2, 16), "Salts of cis acids")


def test_xml_entities_are_neither_fetched_nor_expanded(tmp_path):
    (tmp_path / "private").write_text("private")
    laughs = "".join(f'<!ENTITY e{level + 1} "{f"&e{level};" * 10}">' for level in range(10))
    entities = f'[<!ENTITY e0 "ha">{laughs}<!ENTITY file SYSTEM "{(tmp_path / "private").as_uri()}">]'
    data = xml().replace(b"[ ]", entities.encode()).replace(b"Salts", b"&file;&e10;Salts")
    assert read_bibliography(data).title == "Salts of cis acids"


@seeded
@given(st.sampled_from(["US", "EP", "CN", "JP"]), st.integers(10**6, 10**7 - 1), st.sampled_from(["A", "A1", "B2"]))
def test_every_spelling_of_a_number_reads_back(office, serial, kind):
    number = f"{office}-{serial}-{kind}"
    for spelling in (number, f"{office}{serial}{kind}", f"{office} {serial:,} {kind}", f"{office}{serial:09}{kind}"):
        assert parse_number(spelling).number == parse_name(f"{spelling}.pdf").number == number
    assert parse_number(f"{office} {serial:,}").number == f"{office}-{serial}"


@seeded
@given(
    st.dates(datetime.date(1800, 1, 1), datetime.date(2100, 1, 1)),
    st.sampled_from(["%Y%m%d", "%d.%m.%Y", "%Y.%m.%d", "%Y-%m-%d", "%b. %d, %Y", "%d %B %Y", "%Y년%m월%d일"]),
)
def test_every_spelling_of_a_date_reads_back(date, spelling):
    assert find_date(f"(45) Date: {date.strftime(spelling)}") == date


@seeded
@given(st.lists(st.sampled_from(["US", "WO", "EP", "(11)", "(45)", "B2", "0", "2016", "99", "May", *" ./,٣"])))
def test_no_text_breaks_a_parser_or_makes_a_malformed_number(words):
    text = "".join(words)
    readers = parse_number(text), parse_name(text), read_front_page([Line(0, 0, text)])
    for found in (*readers, read_bibliography(xml(text[:2], text[2:]))):
        assert found.number is None or parse_number(found.number).number == found.number


def test_real_patents(real_data):
    """Most are named for their number. The European two are named for their application."""
    renamed = {"EP14720074B1.pdf": "EP2989105B1", "EP16833867B1.pdf": "EP3331843B1"}
    sources = list(list_sources([real_data / "patents", real_data / "no_structures"]))
    assert len(sources) == 22
    for source in sources:
        number = open_document(source).publication.number.replace("-", "")
        name = renamed.get(source.name) or source.name.removesuffix(".pdf").partition("_pages")[0].replace("_", "")
        assert number in (name, f"{name}B2")
