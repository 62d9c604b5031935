"""What a compile that has no eyaml key uses in place of each encrypted value."""

import hashlib

STAND_IN = r"eyaml[0-9a-f]{27}"  # letters and digits, so that it passes for a password


def stand_in(ciphertext: str) -> str:
    """The same for the same ciphertext, however that is folded."""
    return "eyaml" + hashlib.sha256("".join(ciphertext.split()).encode()).hexdigest()[:27]
