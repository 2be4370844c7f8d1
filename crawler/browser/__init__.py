"""Render pages in Chromium. Only `reading` and `chromium` may be imported without Playwright."""
