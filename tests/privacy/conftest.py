from tests.console.conftest import city, new_server

__all__ = ["city", "new_server"]
