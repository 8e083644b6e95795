"""The engine for Latin-script print, roman, italic and Fraktur alike, whose weights ship with the package."""
