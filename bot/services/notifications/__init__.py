"""What is said later: reminders, notices for the GM, and the outbox."""
