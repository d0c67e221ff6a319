def test_empty_revenue_is_counted_only_for_conversions(read_content):
    events = "user,time,channel,conversion,revenue\n1,2026-03-04,a,0,\n1,2026-03-05,a,1,\n2,2026-03-05,a,1,-3\n"
    result = read_content("events", events)
    assert (result["revenue"], result.diagnostic_counts) == ([None, None, -3], {"empty_revenue": 1})
