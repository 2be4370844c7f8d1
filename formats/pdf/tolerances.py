"""The thresholds for reading a PDF's glyphs, drawing and pictures. An em is the font's size."""

# Words, in ems.
LEAST_SPACE = 0.15  # A narrower gap is no space, and a wider one is, unless all letters have it.
WIDEST_LETTER_GAP = 0.5  # Letters that are further apart are in separate cells, even if all are.
SPARE_WIDTH = 0.1  # A word is measured glyph by glyph if it is this much wider than its letters,
MISSING_WIDTH = 0.3  # or this much narrower.
DEEPEST_KERN = 0.3  # A glyph that starts this far inside the one before it does not follow it.
WIDEST_KERN = 0.03  # A drawn space that moves the pen less than this only adjusts two letters.
DEEPEST_OVERLAP = 0.7  # A word goes on in another font despite this overlap, as under an accent.
WIDEST_UNDERSCORE = 0.7  # A rule in a wider gap between two words is no underscore.
KERNED_GAPS = 1 / 3  # A share of a word's gaps: so many may be narrower than its letter spacing.

# Digits whose glyphs are raised, though their font and baseline are their word's. In ems.
LEAST_SUPERIOR_RISE = 0.25  # Their ink starts above this.
SUPERIOR_SIZE = 0.7  # They are taken to be this large,
SUPERIOR_RISE = 0.35  # and this far above the baseline.

# The widths of a monospaced font's letters, in ems.
NARROWEST_PITCH = 0.505  # The Latin letters of Chinese and Japanese fonts are half an em wide.
WIDEST_PITCH = 0.65
PITCH_SPREAD = 0.02  # They differ by less.

# Fonts that may not say which letters they draw.
SMALLEST_ALPHABET = 10  # A count: with fewer different characters, it may hold only signs.
LEAST_COMMON = 0.35  # In text, the commonest letters and the digits have more than this share.
GARBLED_SHARE = 0.25  # If more of a page's characters are no letters, none of it is trusted.

# Fonts that do not state their size.
SMALLEST_STATED_SIZE = 2  # In points. A smaller size is measured from the glyphs,
MEASURED_GLYPHS = 60  # from so many of them.
SHORTER_GLYPHS = 0.8  # The share of these that are shorter than a tall letter.
SIZE_PER_HEIGHT = 1.35  # The ratio of the size to that letter's height.

# The direction of text.
MOST_SKEW = 5  # In degrees. The text layer of a scan follows its lines, which may be this far off.
VERTICAL_SAMPLES = 50  # So many runs of Chinese or Japanese letters show which way a page runs.
LONGEST_LABELS = 400  # More characters at a right angle to the rest are not mere labels.

# Colours, of 255.
FAINT_OPACITY = 130  # Text that is less opaque is faint.
FAINT_COLOUR = 180  # So is text that has more red, green and blue than this,
WHITE_TEXT = 245  # unless it is white, as on a dark ground.
WHITE_FILL = 252  # A darker fill is a shade.

# Faint words that lie across the text are a watermark if they are large or tiled.
SMALLEST_WATERMARK = 28  # In points.
FEWEST_TILES = 4  # The number of times that each word is drawn.
MOST_WORDS_TRIED = 40  # If none of so many lies across the text, they are pale text.

# Rules and shapes, in points.
THICKEST_RULE = 3.2
STRAIGHT_DRIFT = 0.6  # The ends of a level or upright line differ by less.
LONGEST_THIN_CURVE = 12  # A longer one is a rule with round ends.
SHORTEST_DASH = 2
LONGEST_DASH = 8
UNDERSCORE_REACH = 1  # An underscore ends this near the next word.
LARGEST_SIGN = 16  # A letter in outlines, a bullet or a chart's marker.
SMALLEST_SQUARE = 2  # A smaller one is a dot, and no bullet.
SQUARENESS = 0.1  # A square's sides differ by less.
SHORTEST_THIN_LETTER = 1.2  # A letter in outlines that is as thin as a rule, such as "l".
TALLEST_THIN_LETTER = 40
# A share of a box's width and height together: its rounded corners take up no more.
ROUNDED_SHARE = 0.5

# Paths, in segments.
RECTANGLE_SEGMENTS = 5  # A thin path with more may be a letter, and a clip with more is no cell.
PLAIN_SEGMENTS = 6  # A small path with more is a sign or a ring.
MOST_SEGMENTS = 3000  # A longer path is a map or a plot, and only its bounds matter.

# Text in outlines.
TALLEST_OUTLINE = 80  # In points.
OUTLINE_WIDTH_SPREAD = 0.02  # In points. Neighbours that differ by less in width are dots.
OUTLINE_GAP = 0.5  # A share of a letter's height: it is nearer to the letter before it.
FEWEST_OUTLINES = 12  # A page without text needs OCR if it has more letters,
FEWEST_SHAPES = 36  # or more shapes of any kind.
FEWEST_OUTLINES_IN_TEXT = 60  # A page with text needs more letters than this,
OUTLINE_SHARE = 0.25  # and more than this share of its characters.

# Scans and pictures of text.
LONGEST_STAMP = 200  # In characters. A scan may carry a stamp or a page number as real text.
MOST_PICTURES = 4  # No more on one page are searched for text.
PICTURE_DRIFT = 1  # In points. Pictures whose bounds differ by less are the same.
TURNED_SCAN = 2  # In points. If OCR changes a scan's width by more, it has turned the scan.
PAINT_MARGIN = 0.1  # In ems: so much around a typed word is hidden from OCR.
# Shares of the page.
SCAN_SHARE = 0.5
LARGE_PICTURE = 0.1
# Shares of a picture.
SOME_TEXT = 0.002  # A line or two on a page.
MUCH_TEXT = 0.07  # More than the labels of a chart.
MOST_FILLED = 0.2  # With more that is not plain ground, it is a chart or a photograph.
# Ratios to the share that is not plain ground: so much more text is needed.
PHOTOGRAPH_TEXT = 0.1  # For a page to be a scan.
CHART_TEXT = 1.5  # For a picture to be mostly text.

# How finely a page is drawn.
GLANCE = 1.2  # In dots per point: enough to tell text from a photograph.
LONGEST_GLANCE = 1500  # In dots.
LAYER_PROBE = 300  # In dots: enough to see whether a layer shows.

# Limits on work.
MOST_PICTURE_PIXELS = 50_000_000  # A larger picture is not searched for text.
MOST_LAYERS = 40  # Any further layers of a page count as shown.
FIRST_LAYER_TEXTS = 3  # So many of a layer's texts are drawn before all of them are.
LONGEST_STREAM = 64  # In megabytes. No page's content is longer, so the rest goes unchecked.

LINK_SHARE = 0.5  # A link and its word overlap by more than this share of the narrower one.
LONGEST_MASTHEAD = 100  # In characters. A heading below a longer paragraph is not the title.
