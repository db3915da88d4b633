"""Machine images."""

from typing import Annotated

from ..fields import AzureName, Section, Uuid, matching

ImageVersion = Annotated[
    str,
    matching(r"latest|\d+\.\d+\.\d+", "This is not an image version.", "Use latest, or three numbers with dots."),
]
ImageId = Annotated[
    str,
    matching(
        r"(?i)/subscriptions/[0-9a-f-]{36}/resourceGroups/[\w().-]+/providers/Microsoft\.Compute"
        r"(/images/[\w.-]+|/galleries/[\w.]+/images/[\w.-]+(/versions/\d+\.\d+\.\d+)?)",
        "This is not the resource ID of an image.",
        "Write it like /subscriptions/ID/resourceGroups/NAME/providers/Microsoft.Compute/images/NAME.",
    ),
]


class ImageReference(Section):
    """An image other than the default one of the operating system, which it must still be."""

    id: ImageId | None = None
    """The resource ID of a managed image, of a gallery's image, or of one version of it."""
    publisher: AzureName | None = None
    """With `offer` and `sku`, a marketplace image."""
    offer: AzureName | None = None
    """The marketplace image's offer."""
    sku: AzureName | None = None
    """The marketplace image's SKU."""
    purchase_plan: bool = False
    """Whether the marketplace image has terms, which the subscription must have accepted."""
    name: AzureName | None = None
    """A managed image, or an image of a gallery."""
    resource_group: AzureName | None = None
    """The group of the managed image or the gallery."""
    subscription_id: Uuid | None = None
    """Its subscription. The cluster's if unset."""
    gallery: AzureName | None = None
    """A compute gallery."""
    community_gallery: AzureName | None = None
    """A community gallery's public name."""
    version: ImageVersion = "latest"
    """The version of a marketplace or gallery image."""
