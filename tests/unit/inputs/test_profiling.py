import pytest


@pytest.mark.parametrize(
    ("second_id", "is_trimmed", "is_filled"), [("b", True, True), ("", True, False), ("b ", False, False)]
)
def test_trimmed_and_filled_ids(read_content, second_id, is_trimmed, is_filled):
    actual = read_content("events", f"user_id,timestamp,channel\na,2026-01-01,A\n{second_id},2026-01-02,B\n").prepared
    assert ("user_id" in actual.trimmed_ids, "user_id" in actual.filled_ids) == (is_trimmed, is_filled)
