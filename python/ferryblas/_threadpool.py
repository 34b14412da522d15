"""Shows the copy threads to threadpoolctl, if that is installed."""

from ._library import get_setting, request, set_setting


def _count() -> int:
    return int(request("threads")[0][0])


class _Limit:
    """threadpoolctl ends a limit by asking for the former count. The setting that gave that count
    must then hold again, be it a number or the default, which follows the host BLAS."""

    def __init__(self) -> None:
        self._written: str | None = None
        self._users_setting = ""
        self._users_count = 0

    def apply(self, count: int) -> None:
        if (setting := get_setting("threads")) != self._written:
            self._users_setting, self._users_count = setting, _count()
        self._written = self._users_setting if count == self._users_count else str(max(count, 1))
        set_setting("threads", self._written)


def register() -> None:
    try:
        from threadpoolctl import LibController
        from threadpoolctl import register as add_controller
    except ImportError:
        return

    limit = _Limit()

    class Controller(LibController):  # type: ignore[misc]
        user_api = "blas"
        internal_api = "ferryblas"
        filename_prefixes = ("libferryblas.so",)
        check_symbols = ("ferryblas_set",)

        def get_num_threads(self) -> int:
            return _count()

        def set_num_threads(self, count: int) -> None:
            limit.apply(count)

        def get_version(self) -> str:
            return request("version")[0][0]

    add_controller(Controller)
