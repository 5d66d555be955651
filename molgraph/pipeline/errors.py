"""What can go wrong in a job, beside a fault of the input or of the storage."""

from molgraph.errors import MolgraphError


class JobError(MolgraphError):
    """The job cannot go on. What it has committed stays, and running it again resumes."""


class Lost(Exception):
    """A call crashed or ran out of time. The page may be to blame, or only the machine."""


class ModelLost(Lost):
    """The model that a worker called has died or failed."""


def describe(error: BaseException) -> str:
    """One line, for a message or an `error` column."""
    text = str(error) if isinstance(error, MolgraphError | OSError | Lost) else f"{type(error).__name__}: {error}"
    return storable(text).partition("\n")[0]


def storable(text: str) -> str:
    """Bytes that were no UTF-8 linger in a string as surrogates, which Parquet cannot hold."""
    return text.encode(errors="backslashreplace").decode()
