"""Stamp models joined to the library's catalogue and to what its people have confirmed."""
