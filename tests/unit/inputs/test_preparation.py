import pytest


def test_channelattribution_data(load_input, reference):
    result = load_input("paths", str(reference / "data/channelattribution/Data.csv"))
    totals = [sum(result[role]) for role in ("total_conversions", "total_null", "total_conversion_value")]
    assert totals == pytest.approx([19_785, 68_602, 74_802.97], abs=0.005)


def test_yoochoose_data(load_input, reference):
    directory = reference / "data/yoochoose"
    clicks, buys = load_input("clicks", str(directory / "clicks.txt")), load_input("buys", str(directory / "buy.txt"))
    assert (clicks.prepared.rows, clicks["timestamp"][0]) == (15_888, "2014-04-07 10:51:09.277")
    assert len(set(clicks["session_id"]) & set(buys["session_id"])) == 257
    larger = load_input("clicks", str(directory / "*100k*"))
    assert (len(set(larger["session_id"])), "2014-04-07 08:51:09.277" in larger["timestamp"]) == (21_210, True)
