"""How the trained parts are made and measured."""
