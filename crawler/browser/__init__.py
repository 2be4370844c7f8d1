"""Render pages in Chromium. Only `chromium` and `lists` may be imported without Playwright."""
