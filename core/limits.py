"""The largest inputs that Folioline takes. Each is several times what a real line produces."""

MAX_PIXELS = 300_000_000  # a broadsheet at 600 dpi has about 160 million
MAX_PAGES_PER_FILE = 10_000
MAX_FILES_PER_BATCH = 100_000
MAX_TABLE_BYTES = 500_000_000  # a catalogue export of two million holdings is about 300 MB
MAX_UPLOAD_BYTES = 100_000_000
