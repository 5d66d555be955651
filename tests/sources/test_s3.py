import pytest
import s3fs

from molgraph.sources import InputError, extents, list_sources, open_document, storage
from tests.s3 import SECRET
from tests.sources.samples import outcome, outcomes, pdf_bytes, tar_of, tiff, write, xml, zip_of

FILES = {
    "a [1] é.pdf": pdf_bytes(2),
    "empty.pdf": b"",
    "deep/b.tif": tiff(90),
    "patent/1.tif": tiff(90),
    "patent/2.tif": tiff(100),
    "patent/b.xml": xml(),
    "week.tgz": tar_of({"c.zip": zip_of({"c.tif": tiff(110)})}, "w:gz"),
    "week.zip": zip_of({"d.tif": tiff(120)}),
    "cut.tar": tar_of({"e.pdf": bytes(600_000)})[:1000],
}


@pytest.fixture
def folder(s3):
    url = s3.new_folder()
    for name, data in FILES.items():
        s3.fs.pipe_file(f"{url}/{name}", data)
    return url


@pytest.fixture
def new_client(monkeypatch):
    """Make the next S3 client afresh, from a changed environment, and without its patience."""
    monkeypatch.setattr(s3fs.S3FileSystem, "cachable", False)
    monkeypatch.setattr(s3fs.S3FileSystem, "retries", 1)
    monkeypatch.setenv("AWS_MAX_ATTEMPTS", "1")
    s3fs.S3FileSystem.clear_instance_cache()
    extents.reader.cache_clear()


def test_s3_gives_what_a_disk_does(folder, tmp_path):
    assert list(outcomes(folder).items()) == list(outcomes(write(tmp_path, FILES)).items())


def test_keys_globs_and_missing_inputs(folder):
    found = outcomes(folder, f"{folder}/a [1] é.pdf", f"{folder}/d*/*.tif")
    assert found == {"a [1] é.pdf": [600, 600], "deep/b.tif": [90]}
    for missing in (f"{folder}/dee", f"{folder}/*.png", "s3://no-such-bucket/a", "s3://no-such-bucket/*.pdf"):
        with pytest.raises(InputError, match="no such"):
            list_sources([missing])


def test_a_folder_longer_than_one_page_of_a_listing(s3):
    folder = s3.new_folder()
    keys = [f"{folder}/{number:04}.pdf" for number in range(1010)]
    s3.fs.pipe(dict.fromkeys(keys, b""), batch_size=16)
    assert [source.url for source in list_sources([folder])] == keys


def test_an_object_has_one_stamp_however_it_is_named_until_it_changes(s3, folder):
    key = f"{folder}/deep/b.tif"
    s3.fs.pipe_file(f"{folder}/list.txt", b"deep/b.tif\n")
    (before,) = {next(list_sources([name])) for name in (key, f"{folder}/deep/", f"{key}*", f"{folder}/list.txt")}
    s3.fs.pipe_file(key, tiff(91))
    assert next(list_sources([key])).stamp != before.stamp


def test_an_inventory_is_listed_without_a_request_for_each_file(folder, tmp_path, monkeypatch):
    (source,) = list_sources([f"{folder}/deep"])
    write(tmp_path, {"m.csv": f"url,size,etag\n{source.url},{source.size},{source.stamp}\n".encode()})
    listing = list_sources([tmp_path / "m.csv"])
    monkeypatch.delattr(storage, "look_up")
    (listed,) = listing
    assert (listed.stamp, outcome(listed)) == (source.stamp, [90])


@pytest.mark.parametrize("url", ["s3://key:{}@tests/a.pdf", "s3://key:a/{}@tests/a", "s3://tests/a?X-Amz-Signature={}"])
def test_a_url_with_a_secret_is_refused_and_not_repeated(url, s3):
    with pytest.raises(InputError, match="credentials") as error:
        list_sources([url.format(SECRET)])
    assert SECRET not in str(error.value)


def test_wrong_credentials_are_not_a_missing_input(folder, new_client, monkeypatch):
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "wrong")
    with pytest.raises(PermissionError):
        list_sources([folder])


def test_an_outage_is_never_the_documents_fault(s3, folder, new_client, monkeypatch):
    sources = [source for source in list_sources([folder]) if source.size and not source.error]
    before = [outcome(source) for source in sources]
    listings = [list_sources([f"{folder}/{name}"]) for name in ("week.zip", "week.tgz", "deep")]
    extents.reader.cache_clear()
    monkeypatch.setenv("AWS_ENDPOINT_URL", s3.endpoint.replace("//", f"//user:{SECRET}@"))
    s3.kill()
    try:
        for attempt in [*(map(open_document, [source]) for source in sources), *listings]:
            with pytest.raises(OSError, match="S3") as error:
                list(attempt)
            assert SECRET not in str(error.value)
    finally:
        s3.start()
    monkeypatch.setenv("AWS_ENDPOINT_URL", s3.endpoint)
    assert [outcome(source) for source in sources] == before
