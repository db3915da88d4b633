"""The machines, disks and networks behind the resources."""
