"""For the test that every field changes what is built. Each module here has these three tables."""

ED25519 = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAABAgMEBQYHCAkKCwwNDg8QERITFBUWFxgZGhscHR4f"
# A value other than the default, by the field's last name, where its kind alone does not give one.
SAMPLES = {
    "location": "northeurope",
    "tags": {"a": "b"},
    "K.tags": "a=b",
    "orchestratorRelease": "1.35",
    "orchestratorVersion": "1.35.1",
    "clusterSubnet": "10.9.0.0/16",
    "serviceCidr": "10.8.0.0/16",
    "dnsServiceIP": "10.0.0.53",
    "apiServerAuthorizedRanges": ["198.51.100.0/24"],
    "gchighthreshold": 90,
    "etcdStorageLimitGB": 4,
    "M.count": 5,
    "platformFaultDomainCount": 3,
    "osDiskSizeGB": 64,
    "kubernetesImageBase": "images.test/k8s",
    "mcrKubernetesImageBase": "images.test/mcr",
    "cloudProviderVersion": "1.34.1",
    "version": "9.9.9",
    "sha256": "a" * 64,
    "bootstrapTimeoutSeconds": 99,
    "drainTimeoutSeconds": 99,
    "vmSize": "Standard_D8s_v5",
    "imageVersion": "1.2.3",
    "customVMTags": {"a": "b"},
    "sysctldConfig": {"vm.swappiness": "1"},
    "subjectAltNames": ["api.test"],
    "vnetCidr": "10.128.0.0/9",
    "masterSubnet": "10.7.0.0/24",
    "agentSubnet": "10.6.0.0/24",
    "firstConsecutiveStaticIP": "10.240.9.9",
    "customNodeLabels": {"a": "b"},
    "customNodeTaints": ["a:NoSchedule"],
    "availabilityZones": ["1", "2", "3"],
    "diskSizesGB": [10],
    "keyData": ED25519,
    "registries": {"docker.io": "https://a.test"},
    "instanceMetadataAddress": "192.0.2.1",
    "hostAddress": "192.0.2.1",
}
NEEDED = {
    "spotMaxPrice": {"A.scaleSetPriority": "Spot"},
    "storageProfile": {"A.vmSize": "Standard_D2ds_v5"},
    "dataDiskCachingType": {"A.diskSizesGB": [10]},
    "masterProfile.ultraSSDEnabled": {"M.availabilityZones": ["1", "2", "3"]},
}
# These only decide whether a model is accepted, or must agree with another field. They have tests of their own.
GATES = ("netSubnetID", "allowUnlistedVersion", "kubelet.version", "kubeadm.version", "kubectl.version")
