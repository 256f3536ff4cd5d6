from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=40,
    suppress_health_check=HealthCheck,
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of public clinical tables, which are not part of the project."""
    if not SHARED_DATA.is_dir():
        pytest.skip("the public clinical tables are not in ../shared/data")
    return SHARED_DATA
