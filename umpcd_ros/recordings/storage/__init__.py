"""Bag files as topics and serialised messages, whole or cut short by a power loss."""
