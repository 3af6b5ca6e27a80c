"""The use cases: each checks the caller's rights and applies the rules. None knows Discord."""
