"""A certificate for 127.0.0.1 that nobody trusts."""

import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

_MAKE = (
    "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -out cert -keyout key "
    "-subj /CN=loopback -addext subjectAltName=IP:127.0.0.1"
)


@contextmanager
def self_signed() -> Iterator[tuple[Path, Path]]:
    """The certificate and its key, which a server under another account can read too."""
    with TemporaryDirectory() as name:
        subprocess.run(_MAKE.split(), cwd=name, capture_output=True, check=True)
        files = Path(name, "cert"), Path(name, "key")
        for path in (Path(name), *files):
            path.chmod(0o755)
        yield files
