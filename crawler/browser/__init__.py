"""Render pages in Chromium. Only `chromium` may be imported without Playwright."""
