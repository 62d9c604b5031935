"""The certificate authority as a service, and the trust that the listener places in it."""
