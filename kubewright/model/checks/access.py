"""Checks of the administrator's account, its SSH keys and trusted certificates."""

import re

from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.asymmetric import ed25519, rsa
from cryptography.hazmat.primitives.serialization import load_ssh_public_key

from ..problems import LINUX, PROPERTIES, KeyPath, Problems
from ..schema import LinuxProfile

REFUSED_ACCOUNTS = re.compile(
    r"a|actuser|adm|admin[12]?|administrator|aspnet|backup|console|david|guest|john|owner|root|server|sql|support"
    r"|support_388945a0|sys|test[1-3]?|user[1-5]?"
)


def check_administrator(profile: LinuxProfile, problems: Problems) -> None:
    check_account(profile.admin_username, (*LINUX, "adminUsername"), problems)
    for index, key in enumerate(profile.ssh.public_keys):
        check_key(key.key_data, (*LINUX, "ssh", "publicKeys", index, "keyData"), problems)


def check_account(name: str, path: KeyPath, problems: Problems) -> None:
    if REFUSED_ACCOUNTS.fullmatch(name.lower()):
        problems.error(path, "Azure refuses this name for an administrator.", "Choose another, like azureuser.", name)
    elif not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_-]{0,31}", name):
        fix = "Use up to 32 letters, digits, hyphens and underscores, starting with a letter."
        problems.error(path, "This is not a Linux account name.", fix, name)


def check_key(text: str, path: KeyPath, problems: Problems) -> None:
    if cause := _fault_of_key(text):
        problems.error(path, cause, "Paste the one line of a .pub file made by `ssh-keygen -t ed25519`.")


def _fault_of_key(text: str) -> str | None:
    if "PRIVATE KEY" in text:
        return "This is a private key."
    if "\n" in text:
        return "This has several lines, and each key needs an item of its own."
    try:
        key = load_ssh_public_key(text.encode())
    except (ValueError, UnsupportedAlgorithm):
        return "This is not an SSH public key, or it is cut short."
    if isinstance(key, rsa.RSAPublicKey):
        return None if key.key_size >= 2048 else f"Azure needs 2048 bits of RSA, and this key has {key.key_size}."
    is_plain_ed25519 = isinstance(key, ed25519.Ed25519PublicKey) and text.startswith("ssh-ed25519")
    return None if is_plain_ed25519 else "Azure takes only RSA and Ed25519 keys."


def check_root_certificates(pem: str | None, problems: Problems) -> None:
    if pem is None:
        return
    path = (*PROPERTIES, "customCloudProfile", "customCloudRootCertificates")
    if "PRIVATE KEY" in pem:
        problems.error(path, "This holds a private key, and would go into custom data.", "Keep only the certificates.")
    try:
        x509.load_pem_x509_certificates(pem.encode())
    except ValueError:
        problems.error(path, "This is not a list of PEM certificates.", "Include the BEGIN and END lines.")
