"""The one kind of error that is shown to a user as it is."""


class UserError(ValueError):
    """Input that cannot be used. The message is one line that names the cause.

    Any other exception is a fault in svmviz, and must never be passed off as advice.
    """
