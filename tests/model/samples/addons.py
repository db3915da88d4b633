_IMAGES = ("KubeAPIServer", "KubeControllerManager", "KubeScheduler", "KubeProxy", "Ccm")
SAMPLES = {f"custom{name}Image": "images.test/own:v1.34.3" for name in _IMAGES}
NEEDED = {}
# Their items mean nothing without a name. tests/plan/test_addons.py covers each of their fields.
GATES = (".addons", ".components")
