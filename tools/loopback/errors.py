"""The refusals of Discord's API, by their JSON error code."""

from enum import IntEnum


class Code(IntEnum):
    UNKNOWN_CHANNEL = 10003
    UNKNOWN_GUILD = 10004
    UNKNOWN_MEMBER = 10007
    UNKNOWN_MESSAGE = 10008
    UNKNOWN_USER = 10013
    UNKNOWN_WEBHOOK = 10015
    UNKNOWN_INTERACTION = 10062
    UNAUTHORIZED = 40001
    TOO_LARGE = 40005
    ALREADY_ACKNOWLEDGED = 40060
    MISSING_ACCESS = 50001
    EMPTY_MESSAGE = 50006
    CANNOT_MESSAGE_USER = 50007
    MISSING_PERMISSIONS = 50013
    INVALID_WEBHOOK_TOKEN = 50027
    INVALID_FORM_BODY = 50035
    THREAD_ARCHIVED = 50083
    THREAD_LOCKED = 160005


_CODES_BY_STATUS = {
    401: (Code.UNAUTHORIZED, Code.INVALID_WEBHOOK_TOKEN),
    403: (
        Code.MISSING_ACCESS,
        Code.CANNOT_MESSAGE_USER,
        Code.MISSING_PERMISSIONS,
        Code.THREAD_LOCKED,
    ),
    404: tuple(code for code in Code if code.name.startswith("UNKNOWN")),
    413: (Code.TOO_LARGE,),
}
_STATUS = {code: status for status, codes in _CODES_BY_STATUS.items() for code in codes}


class ApiError(Exception):
    def __init__(self, code: Code, detail: str = "") -> None:
        super().__init__(detail or code.name.replace("_", " ").title())
        self.code = code
        self.status = _STATUS.get(code, 400)
