"""Plans masters, pools and the jumpbox."""
