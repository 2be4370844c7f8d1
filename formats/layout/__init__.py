"""Find the structure of printed pages, whether their words come from a PDF or from OCR.

`page.lay_out` turns one `Sheet` of words and rules into lines and tables in reading order.
`document.blocks_of` then judges all the pages together, and gives the blocks.
"""
