"""The kubelet's settings that are the same on Linux and Windows."""

from dataclasses import asdict

from kubewright.plan.types import Kubelet, Plan

# For TLS 1.2: only those with forward secrecy and authenticated encryption. HTTP/2 needs the first.
TLS_CIPHERS = [
    f"TLS_ECDHE_{key}_WITH_{cipher}"
    for cipher in ("AES_128_GCM_SHA256", "AES_256_GCM_SHA384", "CHACHA20_POLY1305_SHA256")
    for key in ("RSA", "ECDSA")
]


def kubelet_config(plan: Plan, kubelet: Kubelet, authority_file: str) -> dict[str, object]:
    return {
        "apiVersion": "kubelet.config.k8s.io/v1beta1",
        "kind": "KubeletConfiguration",
        "authentication": {
            "anonymous": {"enabled": False},
            "webhook": {"enabled": True},
            "x509": {"clientCAFile": authority_file},
        },
        "authorization": {"mode": "Webhook"},
        "clusterDNS": [str(plan.addresses.dns)],
        "clusterDomain": "cluster.local",
        "imageGCHighThresholdPercent": kubelet.image_gc_high,
        "imageGCLowThresholdPercent": kubelet.image_gc_low,
        "maxPods": kubelet.max_pods,
        "readOnlyPort": 0,
        "registerWithTaints": [asdict(taint) for taint in kubelet.taints],
        "rotateCertificates": True,
        "serverTLSBootstrap": True,
        "tlsCipherSuites": TLS_CIPHERS,
    }
