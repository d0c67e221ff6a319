def test_google_ads_subtotals_are_skipped(read_content):
    report = (
        'Campaign report\n"March 1, 2026 - March 31, 2026"\nCampaign status\tDay\tCampaign\tCampaign type\tCost\n'
        'Enabled\t2026-03-01\tBrand\tSearch\t"1,234.50"\nPaused\t2026-03-02\tAll\tDisplay\t --\n'
        'Total: Account\t --\t --\t --\t"1,234.50"\nTotal: Search\t2026-03-01\t --\tSearch\t"1,234.50"\n'
    )
    result = read_content("spend", report.encode("utf-16"), columns={"channel": "Campaign type"})
    assert (result["channel"], result["spend"]) == (["Search", "Display"], [1234.5, None])
    assert result.diagnostic_counts["totals_rows"] == 2


def test_rows_that_are_not_sums_are_retained(read_content, get_error_message):
    assert read_content("paths", "path,conversions\na,2\nb,3\n,5\n")["total_conversions"] == [2, 3, 5]
    result = read_content("paths", "path,conversions\na,2\nb,3\nTotal,1\n#promo,1\n")
    assert (result["path"], result.diagnostic_counts) == (["a", "b", "Total", "#promo"], {"rows_named_total": 1})
    assert read_content("spend", "channel,spend\na,2\n,7\n")["spend"] == [2, 7]
    assert read_content("events", "user,time,channel\nTotal,2026-03-04,Total\n")["channel"] == ["Total"]
    assert "line 4" in get_error_message("paths", "path,conversions\na,2\nb,3\nTotal,9\n")
