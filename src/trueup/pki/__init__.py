"""Keys, requests, signing and revocation lists.

`names`, `fingerprints` and `tokens` use only the standard library, so a quiet agent can afford them.
"""
