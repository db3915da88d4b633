import pytest

from tests.lab.azure_fixture import Azure


@pytest.fixture
def azure(tmp_path):
    return Azure(tmp_path)
