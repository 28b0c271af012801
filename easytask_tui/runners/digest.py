"""A short digest of some bytes."""

try:  # `hashlib` would load OpenSSL, which adds over a megabyte to the fork server
    from _blake2 import blake2b
except ImportError:
    from hashlib import blake2b


def digest(data: bytes, size: int) -> str:
    """`size` bytes, in hexadecimal."""
    return blake2b(data, digest_size=size).hexdigest()
