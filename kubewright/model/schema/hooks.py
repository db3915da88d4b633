"""Scripts and files of the user's own."""

from typing import Annotated, Literal

from pydantic import Field

from ..fields import AbsolutePath, Section, Sha256, Url, matching, required

PathPart = Annotated[
    str,
    matching(r"\w[\w.-]{0,63}", "This becomes part of a path.", "Use up to 64 letters, digits, dots and hyphens."),
]
Query = Annotated[str, matching(r"[!-~]+", "This is not a URL's query.", "Percent-encode spaces and other letters.")]


class ExtensionProfile(Section):
    """A script that machines can be told to run, as root. A change runs it again."""

    name: PathPart = required("extension")
    """The name by which masters and pools refer to it."""
    content: str | None = None
    """The script itself. Otherwise it is fetched from `<rootURL>extensions/<name>/<version>/<script>`."""
    root_url: Url | None = Field(None, alias="rootURL")
    """The start of its address. aks-engine's repository if unset."""
    version: PathPart | None = None
    """Its folder there."""
    script: PathPart | None = None
    """Its file there."""
    url_query: Query | None = None
    """The address's query, a SAS token say. It is kept secret."""
    sha256: Sha256 | None = None
    """The digest that the fetched script must have."""
    extension_parameters: str | None = None
    """Its arguments, split into words as a shell would but never expanded. They are kept secret."""


class ExtensionUse(Section):
    """An item of `extensionProfiles` to run."""

    name: PathPart = required("extension")
    """Its name."""
    single_or_all: Literal["All", "Single"] = "All"
    """`Single` is the first master only."""


class CustomFile(Section):
    """A file to put on machines. It travels as a secret, and only root may read it."""

    dest: AbsolutePath = required("/etc/file")
    """Its path on the machine."""
    source: str | None = None
    """A text file on the machine that runs Pulumi, relative to the model file."""
    content: str | None = None
    """Or the text itself."""
