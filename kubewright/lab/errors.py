"""The lab's own failures, as opposed to Azure's refusals."""


class LabError(Exception):
    """A failure of the lab. Its message is for the user, and says what to do."""
