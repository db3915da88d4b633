"""What a machine may point at, and its owner has made beforehand: encryption sets, proximity groups and images."""

from typing import ClassVar

from kubewright.lab.azure import documents as kinds
from kubewright.lab.azure.handler import Handler


class EncryptionSets(Handler):
    kind = kinds.ENCRYPTION_SET


class ProximityGroups(Handler):
    kind = kinds.PROXIMITY_GROUP


class Images(Handler):
    kind: ClassVar[str] = kinds.IMAGE
    in_use_code = None


class Galleries(Images):
    kind = kinds.GALLERY


class GalleryImages(Images):
    kind = kinds.GALLERY_IMAGE


class GalleryVersions(Images):
    kind = kinds.GALLERY_VERSION


HANDLERS = (EncryptionSets, ProximityGroups, Images, Galleries, GalleryImages, GalleryVersions)
