import pytest

from mta_duck.studies.cookie_deletion import dbt_models
from tests.support import cookie_shop


@pytest.fixture
def inputs(tmp_path):
    return dbt_models.prepare_inputs(cookie_shop.create_request(tmp_path, cookie_shop.simulate_inputs(20)))
