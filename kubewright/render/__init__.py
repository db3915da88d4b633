"""Turns a plan into what machines receive: documents, files, scripts and manifests."""
