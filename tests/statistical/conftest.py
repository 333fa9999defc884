import pytest


@pytest.fixture
def one_thread(monkeypatch):
    """Starting threads takes longer than fitting a small campaign does, and no result depends on them."""
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
