"""What every use case stands on: the stored model, the unit of work and its commit."""
