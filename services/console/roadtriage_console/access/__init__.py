"""Who may use the server: accounts, sessions and API keys."""
