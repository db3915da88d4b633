# The fates of Windows settings. core.yaml explains the format.

- paths: [A.osType]
  accepts: [Linux]
  otherwise: unsupported
  reason: Pools run Linux.
- paths:
    [P.windowsProfile, P.featureFlags.enableWinDSR, A.acceleratedNetworkingEnabledWindows, K.azureCNIURLWindows,
     K.customWindowsPackageURL, K.windowsNodeBinariesURL, K.windowsContainerdURL, K.windowsSdnPluginURL]
  otherwise: ignored
  reason: It concerns Windows pools only.
  kept: A Windows pool would need it.
