"""Checks the certificates that a model supplies, against each other and against the cluster."""

from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
from typing import TypeVar

from cryptography import x509
from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from kubewright.model.checks.whole_model import is_address
from kubewright.model.problems import PROPERTIES, KeyPath, Problems
from kubewright.model.schema.identity import CertificateProfile

from ..names import digest
from ..types import Plan
from .certificates import ADMIN_GROUP, shared_api_names
from .pem import UnusablePem, certificate_pem, key_pem, read_certificate, read_key
from .types import OwnPair
from .vault_secrets import Vaults

T = TypeVar("T")
Extension = TypeVar("Extension", bound=x509.ExtensionType)

PROFILE: KeyPath = (*PROPERTIES, "certificateProfile")
# By file name, with the start of the two fields' names.
_FIELDS = {"ca": "ca", "apiserver": "apiServer", "admin": "kubeConfig"}
_USES = {"apiserver": ExtendedKeyUsageOID.SERVER_AUTH, "admin": ExtendedKeyUsageOID.CLIENT_AUTH}
_NOTICE = timedelta(days=90)
_LET_ISSUE = "remove it and its key, and kubewright issues one from your CA."


def plan_own_pairs(profile: CertificateProfile, vaults: Vaults, problems: Problems) -> dict[str, OwnPair]:
    given = profile.model_dump(by_alias=True, exclude_none=True)
    certificates: dict[str, x509.Certificate] = {}
    pairs = {}
    for file, stem in _FIELDS.items():
        path, key_path = _path(file), (*PROFILE, f"{stem}PrivateKey")
        if not _is_complete(file, given, problems):
            continue
        certificate = _parsed(read_certificate, vaults.value_of(given[f"{stem}Certificate"], path), path, problems)
        key = _parsed(read_key, vaults.value_of(given[f"{stem}PrivateKey"], key_path), key_path, problems)
        if not certificate:
            continue
        certificates[file] = certificate
        _check_dates(file, certificate, problems)
        if key and key.public_key() != certificate.public_key():
            problems.error(key_path, f"This is not the key of {path[-1]}.", "Give the two that belong together.")
        elif key:
            expires = certificate.not_valid_after_utc.isoformat()
            pairs[file] = OwnPair(certificate_pem(certificate), key_pem(key), expires, _holder(certificate))
    if authority := certificates.pop("ca", None):
        _check_authority(authority, problems)
    for file, certificate in certificates.items():
        _check_leaf(file, certificate, authority, problems)
    if "admin" in certificates:
        _check_groups(certificates["admin"], problems)
    return pairs


def _path(file: str) -> KeyPath:
    return (*PROFILE, f"{_FIELDS[file]}Certificate")


def _is_complete(file: str, given: dict[str, str], problems: Problems) -> bool:
    names = [f"{_FIELDS[file]}{part}" for part in ("Certificate", "PrivateKey")]
    missing = [name for name in names if name not in given]
    if len(missing) == 1:
        need = "The masters sign the kubelets' certificates with the CA, so it" if file == "ca" else "A certificate"
        problems.error((*PROFILE, missing[0]), f"{need} is needed with its key.", "Give both, or neither.")
    elif not missing and "caCertificate" not in given:
        problems.error(_path("ca"), f"{names[0]} is given without the CA that signed it.", "Give that CA and its key.")
    return not missing


def _parsed(read: Callable[[str], T], text: str | None, path: KeyPath, problems: Problems) -> T | None:
    try:
        return None if text is None else read(text)
    except UnusablePem as error:
        problems.error(path, *error.args)
        return None


def _holder(certificate: x509.Certificate) -> str:
    key = certificate.public_key().public_bytes(
        serialization.Encoding.DER, serialization.PublicFormat.SubjectPublicKeyInfo
    )
    return digest([certificate.subject.public_bytes().hex(), key.hex()])[:16]


def _extension(certificate: x509.Certificate, kind: type[Extension]) -> Extension | None:
    return next((found.value for found in certificate.extensions if isinstance(found.value, kind)), None)


def _check_dates(file: str, certificate: x509.Certificate, problems: Problems) -> None:
    now, start, end = datetime.now(UTC), certificate.not_valid_before_utc, certificate.not_valid_after_utc
    fix = "Renew it with the same subject and key." if file == "ca" else f"Renew it, or {_LET_ISSUE}"
    if end <= now:
        problems.error(_path(file), f"This expired on {end:%Y-%m-%d}.", fix)
    elif start > now:
        problems.error(_path(file), f"This is not valid before {start:%Y-%m-%d %H:%M} UTC.", "Wait until then.")
    elif end - now < _NOTICE:
        problems.warn(_path(file), f"This expires on {end:%Y-%m-%d}, and kubewright cannot renew it.", fix)


def _check_authority(authority: x509.Certificate, problems: Problems) -> None:
    basics, uses = _extension(authority, x509.BasicConstraints), _extension(authority, x509.KeyUsage)
    if not (basics and basics.ca) or (uses and not uses.key_cert_sign):
        fix = "Use one with basicConstraints CA:TRUE, and keyCertSign among its key usages."
        problems.error(_path("ca"), "This certificate may not sign others.", fix)
    extended = _extension(authority, x509.ExtendedKeyUsage)
    if extended and not all(_allows(extended, use) for use in _USES.values()):
        fix = "Use one without an extended key usage, or with serverAuth and clientAuth."
        problems.error(_path("ca"), "This CA may not vouch for both servers and clients.", fix)
    if _extension(authority, x509.NameConstraints):
        cause = "This CA has name constraints, and the API server's certificate has names like `kubernetes`."
        problems.warn(_path("ca"), cause, "Make sure that it permits them all, or no client will accept it.")


def _allows(uses: x509.ExtendedKeyUsage, use: x509.ObjectIdentifier) -> bool:
    return use in uses or ExtendedKeyUsageOID.ANY_EXTENDED_KEY_USAGE in uses


def _check_leaf(file: str, leaf: x509.Certificate, authority: x509.Certificate | None, problems: Problems) -> None:
    fix, uses = f"Issue it again, or {_LET_ISSUE}", _extension(leaf, x509.ExtendedKeyUsage)
    try:
        if isinstance(leaf.signature_hash_algorithm, hashes.SHA1 | hashes.MD5):
            problems.error(_path(file), "Kubernetes refuses a signature with SHA-1 or MD5.", fix)
        elif authority:
            leaf.verify_directly_issued_by(authority)
    except (ValueError, TypeError, InvalidSignature, UnsupportedAlgorithm):
        problems.error(_path(file), "caCertificate did not sign this.", fix)
    if uses and not _allows(uses, _USES[file]):
        wanted = "serverAuth" if file == "apiserver" else "clientAuth"
        problems.error(_path(file), f"Its extended key usage lacks {wanted}.", fix)


def check_api_names(plan: Plan, problems: Problems, *, knows_region: bool) -> None:
    """The public name holds the region, so it is checked only where that is known."""
    if "apiserver" not in plan.identity.own_pairs:
        return
    leaf, access = read_certificate(plan.identity.own_pairs["apiserver"].certificate), plan.access
    # A master's own controllers call it by its address, and a private cluster's kubeconfig calls the balancer's.
    addresses = [slot.address for slot in plan.masters.slots] + (
        [] if access.api_name else [plan.addresses.internal_api]
    )
    names, fixed_addresses = shared_api_names(plan)
    wanted = [name for name in names if knows_region or name != access.api_name]
    if None in addresses:
        fix = f"Set masterProfile.firstConsecutiveStaticIP, or {_LET_ISSUE}"
        problems.error(_path("apiserver"), "This must name the masters' addresses, which Azure allocates.", fix)
    given = _extension(leaf, x509.SubjectAlternativeName) or x509.SubjectAlternativeName([])
    hosts = {host.lower() for host in given.get_values_for_type(x509.DNSName)}

    def is_covered(name: str) -> bool:
        if is_address(name):
            return ip_address(name) in given.get_values_for_type(x509.IPAddress)
        return bool({name.lower(), f"*.{name.lower().partition('.')[2]}"} & hosts)

    wanted += [*fixed_addresses, *(str(address) for address in addresses if address)]
    if missing := [name for name in dict.fromkeys(wanted) if not is_covered(name)]:
        problems.error(_path("apiserver"), f"This does not name {', '.join(missing)}.", f"Add them, or {_LET_ISSUE}")


def _check_groups(leaf: x509.Certificate, problems: Problems) -> None:
    groups = {str(name.value) for name in leaf.subject.get_attributes_for_oid(NameOID.ORGANIZATION_NAME)}
    if not leaf.subject.get_attributes_for_oid(NameOID.COMMON_NAME):
        problems.error(_path("admin"), "This has no common name, so it names no user.", f"Add one, or {_LET_ISSUE}")
    elif not groups & {ADMIN_GROUP, "system:masters"}:
        cause = f"Its organisation is not {ADMIN_GROUP}, so the kubeconfig has only the rights that you bind to it."
        problems.warn(_path("admin"), cause, "Bind them from a master, where kubectl is an administrator.")
