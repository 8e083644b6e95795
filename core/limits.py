"""The largest inputs that Folioline takes. Each is above what a real line produces."""

MAX_PIXELS = 300_000_000  # a broadsheet at 600 dpi has about 160 million
MAX_PAGES_PER_FILE = 10_000
MAX_FILES_PER_BATCH = 100_000
MAX_TABLE_BYTES = 500_000_000  # a catalogue export of two million holdings is about 300 MB
MAX_LINES = 10_000_000  # of a table or list; short lines cost far more memory than their bytes
MAX_ROW_LETTERS = 1_000_000
MAX_WORKBOOK_BYTES = 2_000_000_000  # unpacked; a sheet holds a million rows, and ten full columns of them take 1.1 GB
MAX_TOML_BYTES = 1_000_000  # the watcher itself reads each batch.toml
MAX_UPLOAD_BYTES = 100_000_000
