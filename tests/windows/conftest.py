import pytest

from kubewright.lab.errors import LabError
from tests.windows.machine import WindowsMachine, pwsh


@pytest.fixture(scope="session")
def powershell(cannot_run):
    try:
        return pwsh()
    except LabError as error:
        cannot_run(f"PowerShell is needed: {error}")


@pytest.fixture
def new_machine(powershell, tmp_path):
    return lambda changes=None, **state: WindowsMachine(tmp_path, changes, **state)
