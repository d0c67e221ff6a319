import gzip

import pytest

from mta_duck.errors import InputError


@pytest.mark.parametrize(("source", "expected"), [("missing*.csv", "matches no"), ("s3://bucket/a", "not a local")])
def test_sources_must_be_local_files(load_input, source, expected):
    with pytest.raises(InputError, match=expected):
        load_input("paths", source)


JANUARY, FEBRUARY, MARCH = (f"channel,date,spend\nA,2026-0{month}-01,{10**month}\n" for month in (1, 2, 3))


@pytest.mark.parametrize("pattern", ["", "*"])
def test_files_of_any_extension_are_read_and_a_copy_counts_once(load_input, write_files, pattern):
    root = write_files(
        {"jan.csv": JANUARY, "jan (1).csv": JANUARY, "feb.txt": FEBRUARY, "mar.gz": gzip.compress(MARCH.encode())}
    )
    result = load_input("spend", str(root / pattern))
    assert sorted(result["spend"]) == [10, 100, 1000]
    [diagnostic] = result.prepared.diagnostics
    assert (diagnostic.check, diagnostic.severity, diagnostic.example) == (
        "duplicate_files",
        "warning",
        "'jan (1).csv'",
    )


def test_files_that_differ_only_in_the_last_byte_are_both_read(load_input, write_files):
    prefix = "channel,spend\n" + "A,0\n" * 10_000
    root = write_files({"a.csv": f"{prefix}A,1", "b.csv": f"{prefix}A,2"})
    assert sum(load_input("spend", str(root))["spend"]) == 3


def test_unreadable_file_is_rejected_by_name(load_input, write_files):
    with pytest.raises(InputError, match=r"feb\.avro is binary"):
        load_input("spend", str(write_files({"jan.csv": JANUARY, "feb.avro": b"Obj\x01\0\0"})))


@pytest.mark.parametrize("name", ["_feb.csv", ".feb.csv", "_old/feb.csv", "feb.csv.bak", "README.md"])
def test_skipped_files_are_reported_except_metadata(load_input, write_files, name):
    root = write_files({"jan.csv": JANUARY, name: FEBRUARY, "_SUCCESS": "", ".DS_Store": "x", ".jan.csv.crc": "x"})
    result = load_input("spend", str(root))
    [diagnostic] = result.prepared.diagnostics
    assert (result["spend"], diagnostic.check, diagnostic.example) == ([10], "skipped_files", repr(name))


def test_glob_reads_matched_directories_only_if_it_matches_no_file(load_input, write_files):
    root = write_files({"jan.csv": JANUARY, "month_2/feb.csv": FEBRUARY, "month_3/mar.csv": MARCH})
    assert load_input("spend", str(root / "month_*"))["spend"] == [100, 1000]
    result = load_input("spend", str(root / "*"))
    assert (result["spend"], result.diagnostic_counts) == ([10], {"skipped_files": 2})
    result = load_input("spend", str(root / "**"))
    assert (result["spend"], result.diagnostic_counts) == ([10, 100, 1000], {})


def test_symbolic_links_are_followed_without_cycles(load_input, write_files):
    root = write_files({"input/jan.csv": JANUARY, "other/feb.csv": FEBRUARY})
    for name, target in {"linked": "other", "cycle": "input", "broken.csv": "missing"}.items():
        (root / "input" / name).symlink_to(root / target)
    result = load_input("spend", str(root / "input"))
    assert (result["spend"], result.diagnostic_counts) == ([10, 100], {"skipped_files": 1})
