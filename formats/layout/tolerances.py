"""The thresholds for laying out a page. An em is the size of the font."""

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

# Across the page, in points.
COLUMN_EDGE = 1.5  # A table's column moves less than this from one page to the next.
JUSTIFIED_EDGE = 0.7  # The ends of justified lines differ by less.

# Ratios of a font's size to that of its neighbour, or of the body text.
SCRIPT_SIZE = 0.9  # Superscripts and subscripts are smaller.
SMALL_PRINT = 0.93  # Footnotes and the labels of figures are smaller.
FULL_SIZE = 0.95  # From here up, it does not count as smaller.
HEADING_SIZE = 1.13  # Enough for a heading that is not emphasised in any other way.
TITLE_SIZE = 1.3  # Too large for a summary or an ordinary running header.
DISPLAY_SIZE = 1.6  # A heading even with a small first letter, or a watermark if it is faint.
SIZE_SPREAD = 2  # The phrases of one line differ by less.

RUNNING_TEXT_LENGTH = 45  # In characters. A shorter passage may be only a label.

# Shares of a table's rows, cells or width.
MOSTLY = 0.7
OFTEN = 0.25
FULL_LINE_SHARE = 0.08  # So few of a table's lines may run right across it.
RISING_SHARE = 0.9  # Of the page numbers in a table of contents.
FULL_RULE = 0.85  # A longer rule parts rows, and a shorter one underlines some cells.
LEFTWARD_CELLS = 0.6  # With more in Hebrew or Arabic, the first column is on the right.
WIDEST_LABEL = 0.6  # A line that heads some rows may cross gutters up to this width.

# Tables, across the page, in ems.
CELL_GAP = 0.42  # Words further apart than this may be two cells.
MONOSPACED_CELL_GAP = 0.7
WRAP_SLACK = 1  # A word that comes this near its column's edge may not have fitted.
SMALLEST_CELL_TEXT = 0.7  # Smaller text is a note, and no row.
SMALLEST_CHART_SHAPE = 3.5  # A larger curve or slanting line makes a chart of its area.

# Tables, down the page, in ems.
LEAST_LINE_STEP = 0.8  # A smaller step leads to a cell that is centred beside a taller one.
WIDEST_LINE_STEP = 1.7  # The lines of one cell are no further apart.
ROW_PADDING = 0.07  # Rows that are this much further apart than lines are told by that.
LEADING_SPREAD = 0.2  # The steps between the lines of cells differ by less.
LINE_GAP = 0.45  # The white space between the lines of one cell.
USUAL_ROW_GAP = 1  # The white space between rows, until a second row shows it.
TABLE_GAP = 0.6  # A line that is this much further off than the rows are may be something else.
WIDEST_ROW_GAP = 2.6  # More white space ends a table without rules.
TALLEST_EMPTY_BAND = 4  # More white space between two rules ends a table that has them.
WIDEST_PROSE_GAP = 1.1  # Between the lines of running text.
LEAST_COLUMN_HEIGHT = 4  # A shorter climb of the drawing leads to the next cell.

# Tables, in points.
TOUCH = 0.5  # Boxes that overlap by less only touch.
RULE_REACH = 3.5  # Rules that come this near each other meet.
SHORTEST_RULE = 50  # A shorter one underlines a word or a sum.
TALLEST_ROW = 150  # A taller shade, or a taller grid of one row, is a panel.

# Tables, in lines or rules.
TALLEST_HEADER = 8
TALLEST_CELL = 10  # A taller stack of lines is a column of the page.
MOST_LABEL_LINES = 2  # Between two rows. More are a paragraph.
MOST_MARGIN_ROWS = 4  # Above a table that goes on from the page before.
MOST_RULES = 1250  # A page with more is a plan or a map.

# Tables, in characters.
SHORTEST_PROSE = 22  # The usual line of running text is longer.
SHORTEST_CONTENTS_TITLE = 12
LONGEST_SPANNING_CELL = 120  # A longer text across a grid is its caption or its notes.
LONGEST_CELL = 1500  # For each row of a grid, up to three. With more, it is the frame of a page.

# Words, in ems.
TOUCHING = 0.15  # A narrower gap is no space.
COINCIDENT = 0.15  # The same text, nearer than this, was drawn twice.
WIDEST_TRACKING = 0.6  # The letters of a spaced-out title are closer together.
FEWEST_SPACED_LETTERS = 5  # A count: fewer single letters on a line are words.
SPACED_LETTERS = 0.8  # The share of such a title that is letters, not figures or signs.
LEFTWARD_SHARE = 0.4  # With this share of Hebrew or Arabic letters, a line is read from the right.

# A line that strikes words out lies between these heights above their baseline, in ems.
LOWEST_STRIKE = 0.15
HIGHEST_STRIKE = 0.5

# Tick boxes, in points.
SMALLEST_BOX = 5.5
LARGEST_BOX = 20
LARGEST_BULLET = 0.48  # In ems: a smaller shape before a line is its bullet.
MOST_BOXES = 300  # A count: with more, the page is a plot or a map.
BOX_CORNER = 1.3  # Its sides meet within this.
BOX_GRAZE = 2.6  # A word that shares less height with it is not in it.

# A document breaks no words if its lines end in this many known compounds for each broken word.
HYPHENS_PER_BREAK = 3

# Code that goes on on the next page, in characters. A shift by anything else is the page's margin.
OFF_GRID = 0.2
DEEPEST_CODE_STEP = 24

# In lines of code. A new block starts this far down, and this far from a whole number of lines.
LEAST_CODE_BREAK = 1.4
OFF_LINE = 0.12

# Phrases, in ems.
STRETCHED_SPACE = 0.6  # A justified line's spaces are wider,
EVEN_SPACES = 0.25  # and differ by less.
NEXT_LINE = 1.6  # The baselines of a narrow justified column are closer together.
STRAY_GAP = 0.45  # Words that were drawn apart from their line are nearer to it.
WALL_SHORTFALL = 0.25  # A rule that parts two words may stop this short of their top or bottom.
DROP_CAP_GAP = 1.5
SCRIPT_GAP = 0.6  # A superscript or subscript is nearer to its base,
LEAST_RISE = 0.15  # and is raised by more than this,
LEAST_DROP = 0.08  # or lowered by more than this.
WORD_OVERLAP = 0.55  # The words of one line share this much height,
SCRIPT_OVERLAP = 0.3  # or this much if one is smaller.

WORD_SIZE_SPREAD = 2.5  # A ratio: the words of one line differ by less in size.
CELL_OVERLAP = 2  # In points. Text may reach this far over a rule or the next word.
MOST_STRETCHED_WORDS = 8
LONGEST_NOTE_MARK = 3  # In characters.
SHORTEST_LEADER = 5  # In dots.

# Lengths of text, in characters.
LONGEST_ABBREVIATION = 7  # Its capitals are no sign of a heading.
LABEL_LENGTH = 20  # A date or "Invoice 12" is shorter, and a running title is longer.
PARAGRAPH_LENGTH = 150  # A longer passage shows how the text is set.
LONGEST_HEADING = 200  # Or caption.
COVER_LENGTH = 500  # A first page with no more is a cover, whose only heading is its title.

# Headings.
HEADING_STEP = 1.9  # In ems: the lines of one heading are closer together.
COLOUR_CONTRAST = 70  # Of 255, in red, green or blue: more sets a heading off from the text.
FOUND_BOOKMARKS = 0.4  # If a smaller share names a line, they are file names or page numbers.
MOST_HEADING_LINES = 4  # A bookmark's title is looked for in so many lines together.
DEEPEST_HEADING = 6  # Markdown has no more levels.

# Paragraphs and lists. In ems.
SINGLE_SPACING = 1.2  # The step from line to line is taken to be at least this.
DEEPEST_INDENT = 4  # A line that starts further right is centred, or in another column.
WIDEST_LIST_STEP = 8  # The same, from an item's marker to that of an item inside it.
RAGGED_EDGE = 3  # With more room than this after the next word, the author broke the line.
CODE_GAP = 0.45  # Code is further from a full line of text, unless it is a part of the sentence.
# Ratios to the usual step from line to line.
PARAGRAPH_STEP = 1.17  # A longer step starts a paragraph.
WRAPPED_STEP = 1.7  # Up to this, a sentence that plainly goes on outweighs it.
# Shares.
SIZE_CHANGE = 0.08  # Of a font's size: the lines of one paragraph differ by less.
OVERLONG_LINES = 0.1  # Of a column's lines: so many may stick out into the margin.
PROPORTIONAL_SHARE = 0.15  # Of all text: with less in other fonts, monospaced text is not code.
# Counts.
DEEPEST_LIST = 8  # Items that are nested deeper stay at the level below this.
MOST_NOTE_COMPARISONS = 10_000  # Small passages times others: with more, none is a footnote.

# A table that goes on on the next page.
TABLE_BREAK = 0.5  # It reaches further down than this share of its page.
MOST_REPEATED_ROWS = 4  # Later rows are records, even if they are the same on both pages.

# Headers, footers and watermarks. Shares of the page's height, at its top and at its bottom.
PAGE_MARGIN = 0.1  # It seldom holds the text.
FURNITURE_MARGIN = 0.2  # It may hold what repeats, and the page's number.
# The white space between the text and a line in the margin, in ems.
FURNITURE_GAP = 0.7  # If the line repeats.
MARGIN_GAP = 1.2  # If only its place tells.
FURNITURE_DRIFT = 2.5  # In points: a header moves up or down by less from page to page.
WATERMARK_SIZE = 3  # A ratio to the text's size, for a watermark that is not faint.
# Shares.
NEARLY_ALL_PAGES = 0.7  # What so many pages have is a header, even if it is large.
STAMPED_PAGES = 0.25  # A label on more of the pages is a stamp.
REPEATED_SHARE = 0.4  # A row repeats if more of its text does.
# Counts.
FURNITURE_ROWS = 4  # In one margin.
HEADER_REACH = 4  # A header repeats within so many pages: left and right differ, some have none.
MISSING_PAGES = 2  # A page's number may be this far ahead of its place, if a cover was left out.
HIGHEST_PAGE = 1000  # A larger number that rises by the page is a document's, such as an invoice's.

# Reading order. In ems.
RUN_GAP = 2  # Lines with more space between them are put in order separately.
FIRST_LINE_INDENT = 2  # A column's later lines may start this far left of its first.
# Counts: with more, the page is a map or a diagram, with no order to find.
MOST_RUNS = 120
MOST_LINES = 600

# Drawn bullets.
BULLET_ROUNDNESS = 0.3  # In points: the width and the height differ by less.
BULLET_CLEARANCE = 0.2  # In ems: it is further from its text, and from the line's top and bottom.
BULLET_GAP = 1.5  # In ems: it is nearer to its text.

# Rules, in points.
RULE_BREAK = 2.5  # The pieces of one rule are no further apart.
RULE_DRIFT = 1.2  # Nor do they lie further to one side.
SHORTEST_STROKE = 4  # A shorter line is a dot or a dash, and no rule.

# Shares of a font's size.
ASCENT = 0.8  # A word's box reaches this far above the baseline, and the rest below.
SCANNED_SIZE_ERROR = 0.13  # Sizes that are measured on a scan differ this much by chance.

# Empty lines in code. A line follows one if the step down to it is longer than both of these:
EMPTY_LINE_STEP = 1.5  # a ratio to the step between the other lines,
LEAST_EMPTY_LINE = 1.6  # and this many ems.
WIDEST_CODE_LEADING = 1.5  # In ems. If even the shortest step is longer, it is over an empty line.

# Lines, in characters.
MOST_CODE_SPACES = 200  # In one indent or gap.
LONGEST_WORD_PART = 40  # On each side of a hyphen at the end of a line.
LONGEST_UNSPACED_WORD = 6  # A longer line without spaces, as in Japanese, may break anywhere,
UNSPACED_WORD_WIDTH = 2  # so its first word is taken to be this many ems wide.
LONGEST_CAPTION_PREFIX = 12  # A caption beside a longer phrase is a line of its own.
FORMULA_PROSE = 0.5  # A share: a formula has fewer of its letters in the fonts of the text.
