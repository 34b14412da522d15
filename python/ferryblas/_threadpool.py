"""Shows the copy threads to threadpoolctl, if that is installed."""

from ._library import request, set_setting


def register() -> None:
    try:
        from threadpoolctl import LibController
        from threadpoolctl import register as add_controller
    except ImportError:
        return

    class Controller(LibController):  # type: ignore[misc]
        user_api = "blas"
        internal_api = "ferryblas"
        filename_prefixes = ("libferryblas.so",)
        check_symbols = ("ferryblas_set",)

        def get_num_threads(self) -> int:
            return int(request("threads")[0][0])

        def set_num_threads(self, count: int) -> None:
            # A limit ends with a call for the former count, and the default must then hold again.
            set_setting("threads", "")
            if count != self.get_num_threads():
                set_setting("threads", max(count, 1))

        def get_version(self) -> str:
            return request("version")[0][0]

    add_controller(Controller)
