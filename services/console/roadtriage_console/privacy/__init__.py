"""How long things are kept, and the legal holds that keep them longer."""
