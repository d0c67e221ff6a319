def test_fingerprint_depends_on_content(read_content):
    first, same, other = (
        read_content("paths", f"path,conversions\na,{count}\n").prepared.fingerprint for count in (1, 1, 2)
    )
    assert first == same != other
