"""The `roadtriage` command. It wires services together and holds no logic of its own."""
