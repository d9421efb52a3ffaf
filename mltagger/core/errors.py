"""The one error that users are meant to see."""


class UserError(ValueError):
    """A mistake that the user can mend. The message names the place, the cause and the cure."""
