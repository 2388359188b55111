import pytest

from gridlab.exact import evaluation, linear


@pytest.fixture(params=["dense", "sparse", "backups"])
def any_size(request, monkeypatch):
    """Treat a small world as each size of world is treated."""
    if request.param != "dense":
        monkeypatch.setattr(linear, "SMALL", 0)
    if request.param == "backups":
        monkeypatch.setattr(evaluation, "_HUGE", 0)
