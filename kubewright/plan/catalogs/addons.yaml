# The charts that Helm installs.

downloads:
  # The digest is the one in the chart repository's index.yaml, which has no checksum files.
  cloudProviderChart:
    version: 1.36.0
    url: https://raw.githubusercontent.com/kubernetes-sigs/cloud-provider-azure/master/helm/repo/cloud-provider-azure-{version}.tgz
    sha256: f332f19ba19a25c9f7825a10679c9b2bb0d2b0a18a34f8109e3aa61931a9b83d
    destination: /opt/kubewright/charts/cloud-provider-azure.tgz
    mastersOnly: true
