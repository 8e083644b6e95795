"""Who may use the review desk: users, their logins and their API tokens."""
