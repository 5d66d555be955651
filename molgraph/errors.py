"""The root of the errors that are meant for users' eyes."""


class MolgraphError(Exception):
    """Something that the user can put right. The message names the cause and needs no traceback."""
