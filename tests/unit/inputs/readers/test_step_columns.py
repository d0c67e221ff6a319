import pandas as pd
import pytest

from mta_duck.inputs import write_frame

JOURNEYS = {
    "steps": [["C1", "C2", "C3"], ["C1"], ["C2", "C3"]],
    "total_conversions": [1, 0, 0],
    "total_null": [0, 1, 1],
}


@pytest.mark.parametrize(
    "content",
    [
        "C1,C2,C3,Conversion\nC1,,,\nC2,C3,,\n",
        "C1;C2;C3;Conversion\r\nC1\r\n\r\nC2;C3\r\n",
        "sep=,\nMy journeys\n\nC1,C2,C3,Conversion\nC1,,,\nC2,C3,,\n",
        "Start,C1,C2,C3,Conversion\nStart,C1,Null\nStart,C2,C3,Null\n",
        ",0,1,2,3\n0,C1,C2,C3,Conversion\n1,C1,,,\n2,C2,C3,,\n",
        "My journeys\nstep_1,step_2,step_3,step_4\nC1,C2,C3,Conversion\nC1,,,\nC2,C3,,\n",
        "step_1,step_2,step_3,step_4\nC1,C2,C3,Conversion\nC1,,,\nC2,C3,,\n",
    ],
)
def test_step_columns_are_read_as_paths(read_content, content):
    assert read_content("paths", content).values == JOURNEYS


def test_step_columns_in_a_data_frame(load_input, tmp_path):
    frame = pd.DataFrame(
        {0: ["C1", "C1", "C2"], 1: ["C2", None, "C3"], 2: ["C3", None, None], 3: ["Conversion", None, None]}
    )
    write_frame(frame, tmp_path / "frame.parquet")
    assert load_input("paths", str(tmp_path / "frame.parquet")).values == JOURNEYS


def test_longest_journey_after_the_sample(read_content):
    assert read_content("paths", "a,Conversion\n" * 5000 + "a,Shoes > Men,b,c\n")["steps"][-1] == [
        "a",
        "Shoes > Men",
        "b",
        "c",
    ]


def test_invalid_step_layouts_are_rejected(get_error_message):
    assert "no column for path" in get_error_message("paths", "route,conversion\na > b,1\nb,0\n")
    assert "continues after a Conversion" in get_error_message("paths", "a,Conversion\na,Conversion,b\n")
