"""webforge's episodes, for Python. `Server` needs only the standard library; `Env` needs the `gym` extra."""

from typing import TYPE_CHECKING

from .errors import CapacityError, ServerError
from .server import Server

# `Env` is left out, so that `import *` works without the extra.
__all__ = ["CapacityError", "Server", "ServerError"]

if TYPE_CHECKING:
    from .gym import Env as Env

    __all__ += ["Env"]
else:

    def __getattr__(name: str) -> object:
        if name != "Env":
            raise AttributeError(f"module 'webforge' has no attribute {name!r}")
        try:
            from .gym import Env
        except ModuleNotFoundError as missing:
            raise ImportError(
                f"webforge.Env needs the module {missing.name}. Install webforge with its `gym` extra, as in "
                "`pip install '.[gym]'` in a checkout, or run `pip install gymnasium pillow websocket-client`."
            ) from missing
        return Env
