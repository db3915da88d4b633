"""The cluster's keys and certificates, from pulumi-tls and pulumi-random."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import partial

import pulumi
import pulumi_random as random
import pulumi_tls as tls

from kubewright.plan.identity import certificates
from kubewright.plan.names import digest
from kubewright.plan.types import Plan, Slot
from kubewright.render.identity.encryption import ENCRYPTION_CONFIG, encryption_config
from kubewright.render.machines.kubeadm import SIGNING_CERTIFICATE

from .base import ClusterComponent

_PKI = "/etc/kubernetes/pki"


@dataclass(frozen=True)
class KeyPair:
    """A private key and its certificate."""

    key: pulumi.Output[str]
    certificate: pulumi.Output[str]
    expires: pulumi.Output[str]


class Pki(ClusterComponent):
    """A cluster's three CAs, the certificates that they sign, and the keys of service accounts and Secrets."""

    ca_certificate: pulumi.Output[str]
    """The CAs that clients of the API must trust, as PEM. It has two during a rotation."""
    expiry: dict[str, pulumi.Output[str]]
    """When each certificate ends."""

    type_token = "kubewright:index:Pki"

    def __init__(self, name: str, plan: Plan, parent: pulumi.Resource) -> None:
        super().__init__(name, plan, parent)
        # In each list the one that signs comes first.
        generations = plan.operations.authorities
        trusted = {
            file: [self._authority(file, subject, generation) for generation in generations]
            for file, subject in certificates.AUTHORITIES.items()
        }
        self._authorities = {file: pairs[0] for file, pairs in trusted.items()}
        self._bundles = {file: _joined([pair.certificate for pair in pairs]) for file, pairs in trusted.items()}
        self._service_accounts = [self._key(_of("sa", generation), lasting=True) for generation in generations]
        self._secrets_key = random.RandomBytes(self._named("secrets"), length=32, opts=self._protected())
        # Goes beside a secret that might be guessed, wherever a digest of it is public.
        self.salt = self._secrets_key.base64.apply(lambda key: digest(["salt", key]))
        # By which the record and the intent know this state's keys from those of any other.
        held = {"secrets": self.salt} | {
            key_name(generation): key.public_key_pem
            for generation, key in zip(generations, self._service_accounts, strict=True)
        }
        self.fingerprints = {
            name: pulumi.Output.unsecret(text.apply(lambda given: digest(given)[:16])) for name, text in held.items()
        }
        self._shared = {leaf.file: self._leaf(leaf.file, leaf) for leaf in certificates.SHARED_LEAVES}
        self.ca_certificate = self._bundles["ca"]
        self.administrator = self._leaf("admin", certificates.ADMINISTRATOR)
        pairs = self._authorities | self._shared | {"admin": self.administrator}
        self.expiry = {file: pair.expires for file, pair in pairs.items()}

    def issue_master_files(
        self, slot: Slot, address: pulumi.Output[str], balancer: pulumi.Output[str]
    ) -> dict[str, pulumi.Output[str]]:
        """A master's keys and certificates, by path. Of the CAs' keys it gets only the one that signs for kubelets."""
        own = {
            leaf.file: self._leaf(
                f"{leaf.file}-{slot.index}", leaf, [address, balancer] if leaf.file == "apiserver" else [address]
            )
            for leaf in certificates.slot_leaves(self._plan, slot)
        }
        self.expiry |= {f"{slot.name}/{file}": pair.expires for file, pair in own.items()}
        if slot == self._plan.masters.slots[-1]:
            self._register(ca_certificate=self.ca_certificate, expiry=self.expiry)
        files = {f"{_PKI}/{file}.crt": bundle for file, bundle in self._bundles.items()}
        for file, pair in (self._shared | own).items():
            files |= {f"{_PKI}/{file}.crt": pair.certificate, f"{_PKI}/{file}.key": pair.key}
        return files | {
            SIGNING_CERTIFICATE: self._authorities["ca"].certificate,
            f"{_PKI}/ca.key": self._authorities["ca"].key,
            f"{_PKI}/sa.key": self._service_accounts[0].private_key_pem,
            f"{_PKI}/sa.pub": _joined([key.public_key_pem for key in self._service_accounts]),
            ENCRYPTION_CONFIG: self._secrets_key.base64.apply(
                partial(encryption_config, self._plan.identity.encryption)
            ),
        }

    def _resource_name(self, file: str) -> str:
        return self._named(file.replace("/", "-"))

    def _key(self, file: str, bits: int = 2048, *, lasting: bool = False) -> tls.PrivateKey:
        options = self._lasting() if lasting else self._options()
        return tls.PrivateKey(self._resource_name(file), algorithm="RSA", rsa_bits=bits, opts=options)

    def _lasting(self) -> pulumi.ResourceOptions:
        """The options of a CA or a lasting key. It is protected, except while a rotation must be able to delete it."""
        return self._protected() if len(self._plan.operations.authorities) == 1 else self._options()

    def _supplied(self, file: str) -> KeyPair | None:
        if not (own := self._plan.identity.own_pairs.get(file)):
            return None
        known = pulumi.Output.from_input
        return KeyPair(pulumi.Output.secret(own.key), known(own.certificate), known(own.expires))

    def _authority(self, file: str, common_name: str, generation: int) -> KeyPair:
        if supplied := self._supplied(file):
            return supplied
        file, common_name = _of(file, generation), _of(common_name, generation)
        key = self._key(file, bits=3072, lasting=True).private_key_pem
        certificate = tls.SelfSignedCert(
            self._resource_name(file),
            private_key_pem=key,
            subject=tls.SelfSignedCertSubjectArgs(common_name=common_name),
            is_ca_certificate=True,
            allowed_uses=["cert_signing", "digital_signature", "key_encipherment"],
            validity_period_hours=certificates.AUTHORITY_HOURS,
            # Never early, or a routine update would replace the CA.
            early_renewal_hours=0,
            opts=self._lasting(),
        )
        certificate.validity_end_time.apply(partial(self._warn_of_end, file))
        return KeyPair(key, certificate.cert_pem, certificate.validity_end_time)

    def _warn_of_end(self, file: str, end: str | None) -> None:
        if end and datetime.fromisoformat(end) - datetime.now(UTC) < timedelta(hours=certificates.LEAF_RENEWAL_HOURS):
            pulumi.log.warn(
                f"The CA {file} ends on {end[:10]}. Replace it with rotationProfile.authorityGeneration.", self
            )

    def _leaf(self, file: str, leaf: certificates.Leaf, own_addresses: Sequence[pulumi.Output[str]] = ()) -> KeyPair:
        if supplied := self._supplied(leaf.file):
            return supplied
        file = _of(file, self._plan.operations.leaf_generation)
        key, authority = self._key(file).private_key_pem, self._authorities[leaf.authority]
        request = tls.CertRequest(
            self._resource_name(file),
            private_key_pem=key,
            subject=tls.CertRequestSubjectArgs(common_name=leaf.common_name, organization=leaf.group),
            dns_names=self._from_model(list(leaf.dns_names)) if leaf.dns_names else None,
            ip_addresses=[*own_addresses, *map(self._from_model, leaf.addresses)] or None,
            opts=self._options(),
        )
        certificate = tls.LocallySignedCert(
            self._resource_name(file),
            cert_request_pem=request.cert_request_pem,
            ca_private_key_pem=authority.key,
            ca_cert_pem=authority.certificate,
            allowed_uses=["digital_signature", "key_encipherment", *leaf.uses],
            validity_period_hours=certificates.LEAF_HOURS,
            early_renewal_hours=certificates.LEAF_RENEWAL_HOURS,
            opts=self._options(),
        )
        return KeyPair(key, certificate.cert_pem, certificate.validity_end_time)


def key_name(generation: int) -> str:
    return f"generation-{generation}"


def _of(name: str, generation: int) -> str:
    return f"{name}-g{generation}" if generation else name


def _joined(texts: Sequence[pulumi.Output[str]]) -> pulumi.Output[str]:
    return pulumi.Output.all(*texts).apply(lambda given: "".join(f"{text.rstrip()}\n" for text in given))
