"""Real wikis and blogs on loopback, and what their administrators do to them."""

import hashlib
import re
import sqlite3
import subprocess
import time
from contextlib import closing
from http.cookiejar import MozillaCookieJar
from urllib.parse import urlencode, urljoin
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

from parsel import Selector

from benchmarks.real_servers import PACKAGES, SCRIPTS

PASSWORD = "loopback-test-pass"
GUIDES = "install configure upgrade backup restore monitor secure scale debug remove".split()
TOPICS = re.findall(r"^(\w+)\|(\w+)\|(.+)$", (SCRIPTS / "seed.sh").read_text(), re.M)


class Platform:
    """`articles` maps a part of each article's or file's URL to words that its text must hold."""

    files = {"ravel.pdf": "140 euros", "hecklist.docx": "collect your badge"}

    def __init__(self, folder, origin):
        self.folder, self.url = folder, f"{origin}/"

    def sign_in(self, cookie_file):
        """As a user does in a browser. Returns a function that says if the session still works."""
        jar = MozillaCookieJar(cookie_file)
        browser = build_opener(HTTPCookieProcessor(jar), ProxyHandler({}))
        address = self.url + self.login_path
        form = Selector(browser.open(address).read().decode()).xpath("//form[.//@type='password']")
        fields = {i.attrib["name"]: i.attrib.get("value", "") for i in form.css("[type=hidden]")}
        data = urlencode(fields | self.login_fields).encode()
        # WordPress would go on to its dashboard, which creates a draft.
        browser.open(urljoin(address, form.attrib["action"]), data.replace(b"wp-admin%2F", b""))
        jar.save(ignore_discard=True)
        return lambda: self.signed_in_sign in browser.open(self.url).read().decode()

    def run(self, *command, stdin=""):
        subprocess.run(
            command, cwd=self.folder, input=stdin, text=True, check=True, capture_output=True
        )


class MediaWiki(Platform):
    articles = {f"/index.php/{title}": rule for title, _, rule in TOPICS} | Platform.files
    fair = r":\d+/$|/index\.php/(Category|Talk|File):"
    login_path = "index.php?title=Special:UserLogin"
    login_fields = {"wpName": "Admin", "wpPassword": PASSWORD}
    signed_in_sign = "pt-logout"
    expected_changes = {
        "/index.php/Backups": "changed",
        "/index.php/Laptops": "removed",
        "/index.php/Notebooks": "new",
        "/index.php/Visitors": "removed",
    }
    lists = r":\d+/$|/index\.php/Category:Security"

    def contents(self):
        tables = (
            "page revision archive watchlist user_properties user_groups ipblocks image".split()
        )
        with closing(sqlite3.connect(self.folder / "db" / "my_wiki.sqlite")) as database:
            columns = dict.fromkeys(tables, "*") | {"page": "page_title, page_latest"}
            columns["recentchanges"] = "rc_id, rc_patrolled"
            return {
                name: database.execute(f"SELECT {columns[name]} FROM {name}").fetchall()
                for name in columns
            }

    def edit_move_and_delete(self):
        text = (self.folder / "new" / "Backups").read_text().replace("ninety", "sixty")
        self._maintain("edit", "-u", "Admin", "Backups", stdin=text)
        self._maintain("moveBatch", "-u", "Admin", stdin="Laptops|Notebooks\n")
        self._maintain("deleteBatch", "-u", "Admin", stdin="Visitors\n")
        self._maintain("runJobs")

    def _maintain(self, script, *words, stdin=""):
        self.run("php", f"pkg/usr/share/mediawiki/maintenance/{script}.php", *words, stdin=stdin)


class DokuWiki(Platform):
    articles = {f"id={area}:{title}".lower(): rule for title, area, rule in TOPICS} | Platform.files
    fair = r":\d+/$|do=export_code"
    login_path = "doku.php?id=start&do=login"
    login_fields = {"u": "admin", "p": PASSWORD}
    signed_in_sign = "do=logout"
    expected_changes = {
        "/doku.php?id=operations:backups": "changed",
        "/doku.php?id=security:laptops": "removed",
        "/doku.php?id=security:notebooks": "new",
        "/doku.php?id=security:visitors": "removed",
    }
    lists = r":\d+/$"

    def contents(self):
        data = self.folder / "pkg/var/lib/dokuwiki/data"
        files = [
            file
            for part in ("pages", "attic", "media", "locks")
            for file in (data / part).rglob("*.*")
        ]
        return {file: hashlib.sha256(file.read_bytes()).hexdigest() for file in files}

    def edit_move_and_delete(self):
        pages = self.folder / "pkg/var/lib/dokuwiki/data/pages"
        # Its cache goes by whole seconds.
        time.sleep(1)
        self._put(
            "operations:backups",
            (pages / "operations/backups.txt").read_text().replace("ninety", "sixty"),
        )
        self._put("security:notebooks", (pages / "security/laptops.txt").read_text())
        self._put("security:laptops", "")
        self._put("security:visitors", "")
        self._put("start", (pages / "start.txt").read_text().replace("Laptops", "Notebooks"))

    def _put(self, name, text):
        (self.folder / "page.txt").write_text(text)
        self.run(
            "php",
            "pkg/usr/share/dokuwiki/bin/dwpage.php",
            "-u",
            "admin",
            "commit",
            "-m",
            "edit",
            "page.txt",
            name,
        )


class WordPress(Platform):
    articles = {f"/{title.lower()}/": rule for title, _, rule in TOPICS} | Platform.files
    fair = r":\d+/$|/hello-world/$|/sample-page/$"
    login_path = "wp-login.php"
    login_fields = {"log": "admin", "pwd": PASSWORD}
    signed_in_sign = "action=logout"
    expected_changes = {
        "/2024/01/backups/": "changed",
        "/2024/07/laptops/": "removed",
        "/2024/07/notebooks/": "new",
        "/2024/08/visitors/": "removed",
    }
    lists = r":\d+/$"

    def contents(self):
        self._php(
            """foreach (['posts', 'postmeta', 'comments', 'terms', 'users'] as $table)
            $all[] = $wpdb->get_results("SELECT * FROM wp_$table");
            file_put_contents('contents.json', json_encode($all));"""
        )
        return (self.folder / "contents.json").read_text()

    def edit_move_and_delete(self):
        self._php(
            """function named($name) { return get_page_by_path($name, OBJECT, 'post'); }
            $post = named('backups');
            $text = str_replace('ninety', 'sixty', $post->post_content);
            wp_update_post(['ID' => $post->ID, 'post_content' => $text]);
            wp_update_post(['ID' => named('laptops')->ID, 'post_name' => 'notebooks']);
            wp_delete_post(named('visitors')->ID, true);"""
        )

    def _php(self, code):
        start = "require 'pkg/usr/share/wordpress/wp-load.php'; wp_set_current_user(1);"
        self.run("php", "-r", start + code)


class MkDocs(Platform):
    articles = {f"/guide/{name}/": f"sudo widget {name} --system" for name in GUIDES}
    fair = r":\d+/$"
    expected_changes = {
        "/guide/backup/": "changed",
        "/guide/scale/": "removed",
        "/guide/grow/": "new",
        "/guide/debug/": "removed",
    }
    lists = r":\d+/$"

    def edit_move_and_delete(self):
        guide = self.folder / "docs" / "guide"
        (guide / "backup.md").write_text(
            (guide / "backup.md").read_text().replace("one machine", "sixty")
        )
        (guide / "scale.md").rename(guide / "grow.md")
        (guide / "debug.md").unlink()
        # So that each file's Last-Modified differs, as after a night.
        time.sleep(1)
        self.run(PACKAGES / "mkdocs/bin/mkdocs", "build", "-q")
