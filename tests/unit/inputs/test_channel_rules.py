import re

import pytest

from mta_duck.errors import InputError
from mta_duck.inputs import read_channel_rules


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "not a YAML list of rules"),
        ("source,channel\na,b", "not a YAML list of rules"),
        ("- channel: A\n  campaign: *brand", "line 2, is not valid YAML"),
        ("- {channel: A, source: a, source: b}", "given twice"),
        ("- {channel: A}", "rule 1 needs one channel and at least one condition"),
        ("- {channel: A, source: a}\n- {source: a}", "rule 2 needs one channel"),
        ("- {channel: A, sauce: a}", "no field 'sauce'"),
        ("- {channel: A, source: {a: b}}", "must be a string or a list"),
    ],
)
def test_invalid_rules_are_rejected(tmp_path, text, message):
    (tmp_path / "rules.yml").write_text(text)
    with pytest.raises(InputError, match=message):
        read_channel_rules(str(tmp_path / "rules.yml"))


def test_asterisk_is_the_only_wildcard(tmp_path):
    (tmp_path / "rules.yml").write_text("- {channel: A, campaign: 'A.b+(c)*'}")
    pattern = read_channel_rules(str(tmp_path / "rules.yml"))[0].patterns["campaign"]
    assert [bool(re.search(pattern, text)) for text in ("a.b+(c) 1", "axb+(c)", "za.b+(c)")] == [True, False, False]
