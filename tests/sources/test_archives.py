import gzip
import pickle
import random
import zipfile

import pytest

from molgraph.sources import DocumentError, extents, list_sources, open_document, storage
from molgraph.sources.extents import read_bytes
from tests.sources.samples import outcomes, pdf_bytes, tar_of, tiff, write, xml, zip_of

PACKERS = {
    "tar": tar_of,
    "tar.gz": lambda files: tar_of(files, "w:gz"),
    "tgz": lambda files: gzip.compress(tar_of(files)[:700]) + gzip.compress(tar_of(files)[700:]),
    "TAR.GZ": tar_of,
    "zip": zip_of,
    "ZIP": lambda files: zip_of(files, zipfile.ZIP_STORED),
}


@pytest.fixture
def bytes_read(monkeypatch):
    """The size of each read from storage, starting from a process that has read nothing."""
    sizes, read = [], storage.read
    monkeypatch.setattr(storage, "read", lambda *span: (data := read(*span), sizes.append(len(data)))[0])
    extents.reader.cache_clear()
    return sizes


def noise(count, size):
    return {f"{number}.pdf": random.Random(number).randbytes(size) for number in range(count)}


@pytest.mark.parametrize("inner", PACKERS)
@pytest.mark.parametrize("outer", PACKERS)
def test_members_of_nested_archives_read_back_in_any_order(outer, inner, tmp_path):
    chance = random.Random(outer + inner)
    sizes = [0, 1, 511, 512, 70_000, 2**18 - 512, 2**18, 600_000]
    files = {f"é/{n}.pdf": bytes(size // 2) + chance.randbytes(size - size // 2) for n, size in enumerate(sizes)}
    write(tmp_path, {f"a.{outer}": PACKERS[outer]({"first.pdf": b"1", f"./b.{inner}": PACKERS[inner](files)})})
    _, *sources = pickle.loads(pickle.dumps(list(list_sources([tmp_path]))))
    extents.reader.cache_clear()
    chance.shuffle(sources)
    assert {source.url: read_bytes(source) for source in sources} == {
        f"file://{tmp_path}/a.{outer}!/b.{inner}!/{name}": data for name, data in files.items()
    }


def test_archives_as_the_offices_ship_them(tmp_path):
    us, ep = "US09000001-20160216", "EP18700001NWB1"
    us_files = {f"{us}/{us}-C00001.TIF": tiff(90), f"{us}/{us}-C00001.MOL": b"", f"{us}/{us}-D00001.TIF": tiff(100)}
    ep_files = {"TOC.xml": b"<toc/>", f"{ep}.pdf": pdf_bytes(3), "imgb0001.tif": tiff(90)}
    ep_xml = xml("EP", "3000001").replace(b"<i>", b'<img file="imgb0001.tif"/><i>')
    wo_files = {"a/000002.tif": tiff(100), "b/images/1.tif": tiff(90), "a/000001.tif": tiff(90)}
    archives = {
        "I20160216.tar": tar_of({f"{us}.ZIP": zip_of({**us_files, f"{us}/{us}.XML": xml()})}),
        "epo.zip": zip_of({f"DOC/EPNWB1/{ep}.zip": zip_of({**ep_files, f"{ep}.xml": ep_xml})}),
        "grant_pdf.tar": tar_of({"P20170103-20170103/09/000/002/09000002.pdf": pdf_bytes()}),
        "wipo.tgz": tar_of(
            wo_files | {"a/x.xml": xml("WO", "2016/000001"), "b/x.xml": xml("WO", "2016/000002")}, "w:gz"
        ),
    }
    documents = map(open_document, list_sources([write(tmp_path, archives)]))
    assert [(d.publication.number, d.publication.number_source, d.page_count) for d in documents] == [
        ("US-9000001-B2", "xml", 2),
        ("EP-3000001-B2", "xml", 3),
        ("US-9000002", "file_name", 1),
        ("WO-2016000001-B2", "xml", 2),
        ("WO-2016000002-B2", "xml", 1),
    ]


@pytest.mark.parametrize("suffix", ["tar", "zip"])
def test_a_worker_reads_only_its_own_member(suffix, tmp_path, bytes_read):
    *_, last = list_sources([write(tmp_path, {f"a.{suffix}": PACKERS[suffix](noise(40, 300_000))})])
    extents.reader.cache_clear()
    bytes_read.clear()
    assert len(read_bytes(last)) == 300_000
    assert sum(bytes_read) < 1_000_000


def test_a_worker_inflates_a_tar_gz_once_and_can_step_back(tmp_path, bytes_read):
    files = noise(100, 400_000)
    archive = gzip.compress(tar_of(files), 0)
    sources = list(list_sources([write(tmp_path, {"a.tgz": archive})]))
    extents.reader.cache_clear()
    bytes_read.clear()
    assert all(read_bytes(source) == files[source.name] for source in [*sources[::3], sources[-5]])
    assert sum(bytes_read) < 1.2 * len(archive)
    assert read_bytes(sources[10]) == files["10.pdf"]


def test_names_stay_inside_the_url_and_a_repeated_one_is_kept(tmp_path):
    members = [("../../up.tif", tiff(80)), ("/root.tif", tiff(90)), ("a.tif", tiff(100)), ("a.tif", tiff(110))]
    found = outcomes(write(tmp_path, {"t.tar": tar_of(members)}))
    assert found == {
        "t.tar!/../../up.tif": [80],
        "t.tar!/root.tif": [90],
        "t.tar!/a.tif": [100],
        "t.tar!2/a.tif": [110],
    }
    assert [path.name for path in tmp_path.iterdir()] == ["t.tar"]


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.zip", b"", "empty"),
        ("a.zip", zip_of({"a.tif": tiff(90)})[:-30], "truncated"),
        ("a.zip", zip_of({"a.tif": tiff(90)}, zipfile.ZIP_LZMA), "not supported"),
        ("a.zip", zip_of({"a.tif": b""}).replace(b"\x14\0\0\0\x08", b"\x14\0\1\0\x08"), "encrypted"),
        ("a.tar", b"not a tar" * 100, "damaged"),
        ("a.7z", b"7z", "not supported"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_archive_is_a_failed_document(name, data, cause, tmp_path):
    (error,) = outcomes(write(tmp_path, {name: data})).values()
    assert error.startswith("DocumentError") and cause in error


def test_a_tar_cut_between_two_pages_keeps_what_is_whole(tmp_path):
    files = {"a.tif": tiff(90), "US9000001/1.tif": tiff(90), "US9000001/2.tif": tiff(90)}
    found = outcomes(write(tmp_path, {"t.tar": tar_of(files)[:2048]}))
    assert found["t.tar!/a.tif"] == [90]
    assert "truncated" in found["t.tar"] and "truncated" in found["t.tar!/US9000001"]


def test_an_archive_that_changed_after_listing_is_not_read_at_old_offsets(tmp_path):
    (source,) = list_sources([write(tmp_path, {"t.tar": tar_of({"a.tif": tiff(90)})})])
    write(tmp_path, {"t.tar": tar_of({"b.tif": tiff(100)})})
    with pytest.raises(DocumentError, match="changed"):
        extents.reader.cache_clear()
        open_document(source)


@pytest.mark.parametrize("suffix", ["tar", "tar.gz", "zip", "ZIP"])
def test_damage_never_raises_from_the_listing_or_passes_unnoticed(suffix, tmp_path):
    files, chance = noise(4, 300), random.Random(0)
    whole = PACKERS[suffix](files)
    for _ in range(300):
        at = chance.randrange(min(len(whole), 4500))
        flipped = whole[:at] + bytes([whole[at] ^ chance.randrange(1, 256)]) + whole[at + 1 :]
        # A plain tar has checksums for its headers alone.
        damaged = whole[:at] if chance.random() < 0.3 or (suffix == "tar" and at % 1024 >= 512) else flipped
        extents.reader.cache_clear()
        sources = list(list_sources([write(tmp_path, {f"a.{suffix}": damaged})]))
        try:
            assert [read_bytes(source) for source in sources] == list(files.values()), at
        except DocumentError:
            continue
