def test_flags_and_integers(read_content, get_error_message):
    header = "user,time,channel,conversion,sequence\n"
    result = read_content(
        "events", header + "".join(f"1,2026-03-04,a,{flag},2.0\n" for flag in ("1", "No", " TRUE", "0.0", ""))
    )
    assert (result["conversion"], result["sequence"]) == ([True, False, True, False, None], [2] * 5)
    assert "'2' is not 0 or 1" in get_error_message("events", header + "1,2026-03-04,a,2,1\n")
    assert "'1.5' is not an integer" in get_error_message("events", header + "1,2026-03-04,a,1,1.5\n")
