SAMPLES = {}
NEEDED = {}
# These need a Windows pool. tests/windows/test_model.py shows that each changes what is built.
GATES = ("windowsProfile", "osType", "windowsVersion", "acceleratedNetworkingEnabledWindows", "enableWinDSR")
