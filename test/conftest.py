import pytest
from hypothesis import HealthCheck, settings

from mgmp_planner import bundled_robot

# The first example may wait for the compiler.
settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def kuka():
    return bundled_robot("kuka")


@pytest.fixture(scope="session")
def dual_kuka():
    return bundled_robot("dual_kuka")


@pytest.fixture(scope="session")
def baxter():
    return bundled_robot("baxter")
