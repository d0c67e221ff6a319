"""The order in which SQL and Python models are built."""

from mta_duck.execution.spark.models import split_layers


def test_each_layer_has_every_sql_model_that_is_ready_before_its_python_models():
    parents = {"a": [], "fit": ["a"], "b": ["a"], "c": ["b"], "d": ["fit", "c"], "pool": ["d"], "e": ["pool"]}
    expected = [(["a", "b", "c"], ["fit"]), (["d"], ["pool"]), (["e"], [])]
    assert list(split_layers(parents, {"fit", "pool"})) == expected
