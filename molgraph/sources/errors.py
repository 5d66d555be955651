"""Faults of the input, which a retry cannot mend. A fault of the disk, the network or the store is an OSError."""

from molgraph.errors import MolgraphError


class InputError(MolgraphError):
    """Something that the user named does not exist or cannot be an input."""


class NotADocument(MolgraphError):
    """A file that is no PDF or picture, and does not claim to be one."""


class DocumentError(MolgraphError):
    """A document that cannot be read."""


class PageError(MolgraphError):
    """A page that cannot be read, in a document whose other pages may be."""
