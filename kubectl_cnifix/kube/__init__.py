"""kubeconfig, credentials and HTTP: the only package that opens a connection."""
