"""The bundle of each action that runs on a machine."""
