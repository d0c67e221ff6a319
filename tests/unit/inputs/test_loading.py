def test_sparse_user_id_beside_an_alias_is_rejected(read_content, get_error_message):
    events = "user_id,anonymous_id,time,channel\n7,a,2026-03-04,x\n"
    assert read_content("events", events)["user_id"] == ["7"]
    events += ",b,2026-03-04,x\n"
    assert "--column events.user_id=anonymous_id" in get_error_message("events", events)
    assert read_content("events", events, columns={"events.user_id": "user_id"})["user_id"] == ["7", None]
