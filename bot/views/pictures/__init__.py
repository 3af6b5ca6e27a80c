"""The forecast and timeline charts."""
