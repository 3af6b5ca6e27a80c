"""The engine's facts into words, and typed names and dice into its values."""
