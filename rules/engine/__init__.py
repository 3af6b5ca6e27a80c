"""What every ruleset shares: characters, dice, facts, the timeline, advances and schedules."""
