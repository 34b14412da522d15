import pytest
from binding import SCHEMES, TYPES, Lapack, host_standing_by


@pytest.fixture(params=TYPES)
def lapack(request):
    """Each type, and each under another scheme of names."""
    return Lapack(request.param, SCHEMES[list(TYPES).index(request.param)])


@pytest.fixture(params=TYPES)
def hosted(request):
    """Each type, with a host to which the device may leave a call."""
    with host_standing_by():
        yield Lapack(request.param)
