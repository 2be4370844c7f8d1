"""Render pages with Playwright, a context each: python playwright_pages.py BROWSER URL..."""

import asyncio
import sys

from playwright.async_api import Browser, async_playwright

AT_ONCE = 4
LOOPBACK_ONLY = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"


async def render(browser: Browser, url: str, turns: asyncio.Semaphore) -> str:
    async with turns, await browser.new_context() as context:
        page = await context.new_page()
        await page.goto(url, wait_until="networkidle")
        return await page.content()


async def main(executable: str, urls: list[str]) -> None:
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=executable, args=[LOOPBACK_ONLY])
        turns = asyncio.Semaphore(AT_ONCE)
        pages = await asyncio.gather(*(render(browser, url, turns) for url in urls))
        await browser.close()
    assert all("This is all about" in page for page in pages)


asyncio.run(main(sys.argv[1], sys.argv[2:]))
