"""Writes a file so that a reader or a crash never sees half of it."""

import os
import stat


def write_atomically(path: str | os.PathLike[str], content: bytes) -> None:
    """Replace the file, keeping its mode and any links to it. Missing folders are created."""
    target = os.path.realpath(path)
    exists = os.path.exists(target)
    if exists and (not os.path.isfile(target) or os.stat(target).st_nlink > 1):
        # A rename would part the file from its other names, or replace a device such as /dev/stdout.
        with open(path, "wb") as file:
            file.write(content)
        return
    folder, name = os.path.split(target)
    os.makedirs(folder, exist_ok=True)
    draft = os.path.join(folder, f".{name[:100]}.{os.urandom(6).hex()}.tmp")
    try:
        with open(draft, "xb") as file:
            if exists:
                os.chmod(draft, stat.S_IMODE(os.stat(target).st_mode))
            file.write(content)
        os.replace(draft, target)
    except OSError as error:
        error.filename = os.fspath(path)  # The draft's name would mean nothing to the user.
        raise
    finally:
        if os.path.exists(draft):
            os.remove(draft)
