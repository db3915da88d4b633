SAMPLES = {}
NEEDED = {}
GATES = ()
