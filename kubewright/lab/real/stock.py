"""Decides what the real tier runs for a model: each part that can be had, and why each other one stays as it was."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from ..commands import run
from ..errors import LabError
from ..supply.cache import blob_path, store_blob
from ..supply.debian import Debian
from ..supply.downloads import Published
from ..supply.handlers import RUN_COMMAND_PROGRAM
from ..supply.mirror import BESIDE_CONTAINERD, CNI_PLUGINS
from ..supply.parts import Part, chart_version, stand_in
from .given_programs import Program
from .needs import NeededAddon, Needs
from .recipes import IMAGE_PROGRAMS, pack, pack_idle, recipe_of
from .sources import Sources, UnavailableError

# By a download's name in the catalog: its name in `lab parts`, and its programs.
_RELEASES = {
    "containerd": ("containerd", ("containerd", *BESIDE_CONTAINERD)),
    "runc": ("runc", ("runc",)),
    "jq": ("jq", ("jq",)),
    "helm": ("helm", ("helm",)),
    "cniPlugins": ("cni-plugins", CNI_PLUGINS),
}
PROGRAMS = {*IMAGE_PROGRAMS, RUN_COMMAND_PROGRAM, *(name for _, programs in _RELEASES.values() for name in programs)}


@dataclass(frozen=True)
class Item:
    """A part, and what the mirror serves for it.

    `blobs` has the digest of each program by its name, of an image's manifest by a pattern of references, or of a chart
    by its name. `lack` says why the part is the default lab's, which leaves `blobs` empty unless it idles.
    `given` has the digests of those programs of `--programs` that belong to it.
    """

    kind: str
    part: Part
    blobs: Mapping[str, str]
    lack: str = ""
    given: tuple[str, ...] = ()


class Stocking:
    """`kept` has the items that running machines already use, by their keys. Those stay as they are."""

    def __init__(self, debian: Debian, sources: Sources, kept: Mapping[str, Item]) -> None:
        self._debian = debian
        self._sources = sources
        self.items = dict(kept)

    def stock(self, needs: Needs) -> None:
        for addon in needs.addons:
            self._addon(addon)
        for name in sorted(needs.files.keys() & _RELEASES.keys()):
            self._decide(needs.files[name].url, _RELEASES[name][1], partial(self._release, name, needs.files[name]))
        for reference in (*needs.images, *self._kubeadm_images(needs)):
            self._decide(reference, recipe_of(reference).programs, partial(self._image, reference))
        self._decide(RUN_COMMAND_PROGRAM, [RUN_COMMAND_PROGRAM], self._run_command_handler)

    def _run_command_handler(self) -> Item:
        """Azure serves it only to its own VMs, and its module needs a newer Go than the others."""
        if not (program := self._sources.programs.get(RUN_COMMAND_PROGRAM)):
            return _lacking("handler", RUN_COMMAND_PROGRAM, "Give it with --programs.")
        return Item("handler", _part(RUN_COMMAND_PROGRAM, program), {RUN_COMMAND_PROGRAM: program.digest})

    def _kubeadm_images(self, needs: Needs) -> Iterator[str]:
        for version in needs.kubernetes:
            kubeadm = self._sources.kubernetes(version) / "kubeadm"
            listed = run(kubeadm, "config", "images", "list", "--kubernetes-version", version).split()
            # The publisher's kube-proxy has no shell for the wrapper that keeps it from the host's settings.
            yield from (reference for reference in listed if "/kube-proxy:" not in reference)

    def _decide(self, key: str, programs: Sequence[str], find: Callable[[], Item]) -> Item:
        given = tuple(self._sources.programs[name].digest for name in programs if name in self._sources.programs)
        if key not in self.items:
            self.items[key] = replace(find(), given=given)
        elif self.items[key].given != given:
            name = self.items[key].part.name
            raise LabError(f"This lab's machines already have another {name}. Run `kubewright lab destroy` first.")
        return self.items[key]

    def _release(self, download: str, published: Published) -> Item:
        name, names = _RELEASES[download]
        try:
            programs = self._sources.released_programs(names, published)
        except UnavailableError as error:
            return _lacking("program", name, error)
        digests = {key: program.digest for key, program in programs.items()}
        return Item("program", _part(name, programs[names[0]]), digests)

    def _image(self, reference: str, *, any_tag: bool = False) -> Item:
        recipe, (repository, _, tag) = recipe_of(reference), reference.rpartition(":")
        published, reason = self._published(reference)
        if published:
            part = Part(recipe.part, True, tag.removeprefix("v"), reference.partition("/")[0])
            return Item("image", part, {re.escape(reference): published})
        # A chart from a module may be of another version than the catalog's, and name other tags.
        pattern = f"{re.escape(repository)}:.+" if any_tag else re.escape(reference)
        try:
            if not recipe.programs:
                raise UnavailableError("")
            programs = {name: self._sources.program(name) for name in recipe.programs}
        except UnavailableError as error:
            lacking = _lacking("image", recipe.part, f"{reason} {error}")
            return replace(lacking, blobs={pattern: pack_idle(self._debian)}) if recipe.is_optional else lacking
        digest = pack(self._debian, recipe, {name: blob_path(program.digest) for name, program in programs.items()})
        return Item("image", _part(recipe.part, programs[recipe.programs[0]]), {pattern: digest})

    def _published(self, reference: str) -> tuple[str | None, str]:
        """The digest of the publisher's image, or why there is none. A program that was given comes before it."""
        if any(name in self._sources.programs for name in recipe_of(reference).programs):
            return None, ""
        try:
            return self._sources.published_image(reference), ""
        except UnavailableError as error:
            return None, str(error)

    def _addon(self, addon: NeededAddon) -> None:
        """A real chart whose pods could not start would fail the update, so an add-on is real whole or not at all."""
        needed = [reference for reference in addon.images if not recipe_of(reference).is_optional]
        # This is asked first, since the rest would take many minutes to build.
        missing = [
            name
            for reference in needed
            for name in recipe_of(reference).programs
            if reference not in self.items and not self._sources.can_build(name) and not self._published(reference)[0]
        ]
        lack = f"Give {', '.join(missing)} with --programs." if missing else ""
        for reference in () if missing else addon.images:
            item = self._decide(reference, recipe_of(reference).programs, partial(self._image, reference, any_tag=True))
            lack = lack or ("" if item.blobs else f"It needs {item.part.name}.")
        key = addon.chart.url
        if key not in self.items or self.items[key].lack:
            self.items[key] = _lacking("chart", f"chart/{addon.name}", lack) if lack else self._chart(addon)

    def _chart(self, addon: NeededAddon) -> Item:
        try:
            archive, origin = self._sources.chart(addon.name, addon.chart)
        except UnavailableError as error:
            return _lacking("chart", f"chart/{addon.name}", f"{error} Give it with --charts.")
        digest = store_blob(archive)
        part = Part(f"chart/{addon.name}", True, chart_version(blob_path(digest), addon.name), origin)
        return Item("chart", part, {addon.name: digest})


def _part(name: str, program: Program) -> Part:
    return Part(name, True, program.version, program.origin)


def _lacking(kind: str, name: str, reason: object) -> Item:
    return Item(kind, stand_in(name), {}, str(reason).strip() or "Only its publisher has it.")
