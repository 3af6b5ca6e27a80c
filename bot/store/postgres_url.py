"""Turns a hosting provider's PostgreSQL URL into the forms that pg_dump and asyncpg accept."""

from urllib.parse import quote, urlencode

from sqlalchemy import URL

from bot.store.errors import StorageError

CONNECT_SECONDS = 10

# Hosting providers add these options for frameworks such as Prisma. Both pg_dump and asyncpg refuse
# them.
_FOR_OTHER_FRAMEWORKS = ("pgbouncer", "connection_limit", "pool_timeout", "supa")
# The next two lists are options of libpq, PostgreSQL's own client, that asyncpg lacks. asyncpg
# would send them to the server as settings, and be refused, so they are left out. If a security
# option is left out, the bot logs a warning: see `unmet_safeguards`.
_SAFEGUARDS = ("channel_binding", "gssencmode", "require_auth", "requirepeer", "sslcrldir")
_TUNING = (
    "connect_timeout",
    "fallback_application_name",
    "keepalives",
    "keepalives_count",
    "keepalives_idle",
    "keepalives_interval",
    "load_balance_hosts",
    "sslcertmode",
    "sslcompression",
    "sslsni",
    "tcp_user_timeout",
)
# Other drivers' words for a `sslmode`.
_SSL_MODES = {"true": "require", "no-verify": "require", "false": "disable"}


def standardise(url: URL, name: str) -> URL:
    """Return the URL in a standard form, or raise `StorageError` if it is malformed.

    The result has only libpq's options, each given once, and its password is not among the options.
    `name` is what an error's message calls the URL.
    """
    if "@" in f"{url.host}{url.database}":
        raise StorageError(f"{name} must have any @ in its password written as %40")
    if not 0 <= (url.port or 0) < 2**16:
        raise StorageError(f"{name} must have a port of 65535 at most")
    options = {key: values[-1] for key, values in url.normalized_query.items()}
    if mode := options.pop("sslmode", options.pop("ssl", None)):
        options["sslmode"] = _SSL_MODES.get(mode, mode)
    if not options.get("connect_timeout", "0").isdecimal():
        raise StorageError(f"{name} must give connect_timeout in whole seconds")
    if options.get("schema") == "public":  # Prisma's way of naming the default.
        del options["schema"]
    password = options.pop("password", url.password)
    return url.set(password=password, query=options).difference_update_query(_FOR_OTHER_FRAMEWORKS)


def libpq_address(url: URL) -> str:
    """The URL as PostgreSQL's own tools take it, without its password."""
    bare = URL.create("postgresql", url.username, None, url.host, url.port, url.database)
    # libpq doesn't read a + as a space.
    return f"{bare}?{urlencode(url.query, quote_via=quote)}".removesuffix("?")


def asyncpg_arguments(url: URL) -> dict[str, object]:
    """Return the keyword arguments with which asyncpg connects to this URL."""
    seconds = int(str(url.query.get("connect_timeout", 0))) or CONNECT_SECONDS
    arguments: dict[str, object] = {"password": url.password, "timeout": seconds}
    if url.query.get("sslrootcert") == "system":
        # This checks the server's name and certificate against the machine's own authorities.
        arguments["ssl"] = True
    # The address is passed as one string, because asyncpg then reads options such as `sslmode` in
    # the same way as pg_dump.
    return arguments | {"dsn": libpq_address(url.difference_update_query(_SAFEGUARDS + _TUNING))}


def unmet_safeguards(url: URL) -> list[str]:
    """Return the security options in the URL that asyncpg ignores.

    With `sslmode=verify-full` the server's identity is checked anyway, so none is reported.
    """
    if url.query.get("sslmode") == "verify-full":
        return []
    return [key for key in _SAFEGUARDS if url.query.get(key) not in (None, "disable", "prefer")]
