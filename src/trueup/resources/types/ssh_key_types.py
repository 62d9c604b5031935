"""The kinds of public key that OpenSSH knows."""

from trueup.resources.kinds import OneOf

_PLAIN = ("ssh-dss", "ssh-ed25519", "ssh-rsa", *(f"ecdsa-sha2-nistp{bits}" for bits in (256, 384, 521)))
_SHORT_NAMES = {
    "dsa": "ssh-dss",
    "ecdsa-sk": "sk-ecdsa-sha2-nistp256@openssh.com",
    "ed25519": "ssh-ed25519",
    "ed25519-sk": "sk-ssh-ed25519@openssh.com",
    "rsa": "ssh-rsa",
}

KeyType = OneOf(
    *_PLAIN,
    *(name for name in _SHORT_NAMES.values() if name not in _PLAIN),
    *(f"{name}-cert-v01@openssh.com" for name in _PLAIN),
    **_SHORT_NAMES,
)
