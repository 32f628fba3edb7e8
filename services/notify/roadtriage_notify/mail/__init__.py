"""Mail to the residents who asked for it in the form, once they have confirmed their address."""
