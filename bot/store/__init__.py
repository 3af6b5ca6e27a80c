"""Tables, engines and transactions. The store keeps documents, and knows nothing of the game."""
