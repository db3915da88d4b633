"""Azure's refusals, with Azure's codes."""


class AzureError(Exception):
    """An error that Azure would answer with.

    `accepted` means that the write was taken and then failed, which leaves the resource in place.
    """

    def __init__(self, status: int, code: str, message: str, accepted: bool = False) -> None:
        super().__init__(f'Status={status} Code="{code}" Message="{message}"')
        self.status = status
        self.code = code
        self.message = message
        self.accepted = accepted


def refuse_if(condition: object, code: str, message: str, status: int = 400) -> None:
    if condition:
        raise AzureError(status, code, message)


def not_modelled(what: str) -> AzureError:
    return AzureError(400, "NotModelledByLab", f"The lab does not model {what}, so it cannot vouch for it.")
