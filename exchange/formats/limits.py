"""How much one file may hold. Each limit lies well above real use; docs/importing.md lists them."""

from core.limits import MOST_RUNS

MEGABYTE = 1_000_000

FILE_BYTES = 500 * MEGABYTE  # a table, text or XML file, after unpacking
ROWS = 5_000_000  # a million rankings of three systems export as three million rows
LISTINGS = 1_000_000  # in a set, where each part of a product is one
CATALOGUE_LISTINGS = 5_000_000  # in all its sets
COLUMNS = 2_000
COLUMN_CHARACTERS = 1_000  # of its name, which every listing stores with the field
CELL_BYTES = 10 * MEGABYTE  # even in a column that is left out
SHEET_CELLS = 30_000_000  # from A1 to the last filled row and column of a sheet
SHEET_ROWS = LISTINGS + 1  # filled ones, with the header, since a sheet can only be read whole
TEXT_CHARACTERS = 10_000  # a title, reference or output
DESCRIPTION_CHARACTERS = 100_000  # with its markup
ID_CHARACTERS = 200
PART_CHARACTERS = 80  # of its name, which follows the product's id in a key
PRODUCT_PICTURES = 24  # as many as eBay allows
LANGUAGES = 100  # in a catalogue
NAME_CHARACTERS = 200  # of a system
SYSTEMS = MOST_RUNS  # in one file, or under one criterion of a file of judgments
JUDGED_SYSTEMS = 300  # under all its criteria: WMT's files have other systems for each pair of languages
ADDED_ROWS = 50_000  # further listings and their outputs, which one transaction moves into their set
GLOSSARY_BYTES = 30 * MEGABYTE  # on the site, where a request reads it

PICTURE_BYTES = 60 * MEGABYTE
ZIP_BYTES = 20_000 * MEGABYTE  # unpacked
ZIP_ENTRIES = 200_000
