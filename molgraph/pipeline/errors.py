"""What can go wrong in a job, beside a fault of the input or of the storage."""

from molgraph.errors import MolgraphError


class JobError(MolgraphError):
    """The job cannot go on. What it has committed stays, and running it again resumes."""


class Lost(Exception):
    """A call crashed or ran out of time. The page may be to blame, or only the machine."""


class ModelLost(Lost):
    """The model that a worker called has died or failed."""


def describe(error: BaseException) -> str:
    """One line that Parquet can hold."""
    text = str(error) if isinstance(error, MolgraphError | OSError | Lost) else f"{type(error).__name__}: {error}"
    return text.encode(errors="backslashreplace").decode().partition("\n")[0]
