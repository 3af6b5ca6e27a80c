"""Longwatch on Discord. A command flows one way: cog, service, rules, store, then view."""
