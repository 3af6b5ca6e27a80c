"""Results to cards, buttons, forms and charts. All text from below is plain, and escaped here."""
