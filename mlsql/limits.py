"""The stated limits on input. Each is far above what real datasets need; docs/limits.md lists them."""

LINE_BYTES = 64 << 20
XML_DEPTH = 200
ATTRIBUTES = 5_000_000
COLUMNS = 100_000
EXPANDED_BYTES = 512 << 20  # a compressed file may always grow to this,
EXPANSION_RATIO = 200  # and beyond it to this many times its size
MATRIX_CELLS = 250_000_000
CLUSTERED_ITEMS = 20_000
