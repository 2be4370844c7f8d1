"""The layout's recurring thresholds, and its scale of sizes. An em is the size of the font."""

# Across the page, in ems. A space is about 0.3, or 0.6 in a monospaced font.
ALIGNMENT = 0.3  # Left edges that differ by less are aligned.
LEAST_INDENT = 0.7  # A line that starts this much further right is indented.
WIDE_GAP = 0.8  # A gap this wide ends a phrase.
WIDE_MONOSPACED_GAP = 1.05
WIDEST_SPACE = 3.2  # After a list marker, or between the words of a justified line.

# Down the page, in ems.
LINE_OVERLAP = 0.3  # A line may reach this far into the line above it.
CAPTION_GAP = 1  # The parts of one caption are closer together than this.
HEADING_GAP = 3  # A heading is closer to its text than this.
HEADING_GAP_IN_MARGIN = 2

# Across the page, in points.
COLUMN_EDGE = 1.5  # A table's column moves less than this from one page to the next.
JUSTIFIED_EDGE = 0.7  # The ends of justified lines differ by less.

# Ratios of a font's size to that of its neighbour, or of the body text.
SCRIPT_SIZE = 0.9  # Superscripts and subscripts are smaller.
SMALL_PRINT = 0.93  # Footnotes and the labels of figures are smaller.
FULL_SIZE = 0.95  # From here up, it does not count as smaller.
SLIGHTLY_LARGER = 1.05  # One of the weak signs of a heading.
HEADING_SIZE = 1.13  # Enough for a heading that is not emphasised in any other way.
TITLE_SIZE = 1.3  # Too large for a summary or an ordinary running header.
DISPLAY_SIZE = 1.6  # A heading even inside a figure, or with a small first letter.
SIZE_SPREAD = 2  # The phrases of one line differ by less.

RUNNING_TEXT_LENGTH = 45  # In characters. A shorter passage may be only a label.
