"""What machines in the lab can call: Resource Manager, blobs, metadata, DNS and the mirror."""
