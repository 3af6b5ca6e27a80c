"""Commands about a campaign as a whole: creating it, and its settings, GMs and rules."""
