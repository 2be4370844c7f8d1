#!/bin/bash
# wordpress.sh DIR PORT: Debian's WordPress on a private MariaDB (socket only), seeded, on 127.0.0.1:PORT (foreground).
# `scripts/server-packages.sh` fills $PACKAGES. Login: admin / loopback-test-pass. SIGTERM stops both.
set -eu; HERE=$(cd "$(dirname "$0")" && pwd); mkdir -p "$1"; cd "$1"; D=$PWD; PORT=$2; W=$D/pkg/usr/share/wordpress
[ -d db ] || mariadb-install-db --no-defaults --datadir="$D/db" --auth-root-authentication-method=normal >seed.log 2>&1
mariadbd --no-defaults --user="$(id -un)" --datadir="$D/db" --socket="$D/s" --skip-networking 2>db.log & DB=$!
trap 'kill $DB ${WEB:-}' EXIT; for _ in $(seq 60); do [ -S s ] && break; sleep .5; done
if [ ! -e seeded ]; then
for d in "$PACKAGES"/wordpress/*.deb; do dpkg -x "$d" pkg; done
. "$HERE/seed.sh"
cat >"$W/wp-config.php" <<PHP
<?php define('DB_NAME', 'test'); define('DB_USER', 'root'); define('DB_PASSWORD', ''); define('DB_HOST', 'localhost:$D/s');
define('DB_CHARSET', 'utf8mb4'); define('WP_HOME', 'http://127.0.0.1:$PORT'); define('WP_SITEURL', WP_HOME);
define('WP_HTTP_BLOCK_EXTERNAL', true); define('DISABLE_WP_CRON', true); define('WP_DEFAULT_THEME', 'twentytwentyone');
\$table_prefix = 'wp_'; defined('ABSPATH') || define('ABSPATH', __DIR__ . '/'); require_once ABSPATH . 'wp-settings.php';
PHP
cat >install.php <<'PHP'
<?php define('WP_INSTALLING', true); function wp_mail() {} $wp_filter["pre_http_request"][10][] = ["function" => fn() => new WP_Error("offline"), "accepted_args" => 0];
require "$argv[1]/wp-load.php"; require ABSPATH . 'wp-admin/includes/upgrade.php';
wp_install('Team Blog', 'admin', 'admin@example.invalid', true, '', 'loopback-test-pass');
update_option('permalink_structure', '/%year%/%monthnum%/%postname%/'); update_option('show_avatars', 0); update_option('ping_sites', '');
PHP
cat >seed.php <<'PHP'
<?php function wp_mail() {} require "$argv[1]/wp-load.php"; require ABSPATH . 'wp-admin/includes/admin.php'; wp_set_current_user(1);
foreach (['travel.pdf', 'checklist.docx'] as $f) { $u = wp_upload_bits($f, null, file_get_contents($f));
  $ids[] = wp_insert_attachment(['post_title' => $f, 'post_mime_type' => $u['type']], $u['file']); $urls[] = $u['url']; }
foreach (file('topics.txt', FILE_IGNORE_NEW_LINES) as $i => $line) { [$t, $c, $s] = explode('|', $line);
  $id = wp_insert_post(['post_title' => $t, 'post_status' => 'publish', 'post_date' => sprintf('2024-%02d-15 09:00:00', $i + 1),
    'post_category' => [wp_create_category($c)], 'tags_input' => ['handbook', "topic $i"], 'post_content' =>
    "<p>$t are covered by this page of the handbook. Read it before you ask in the chat.</p><h2>The rule</h2><p>$s Exceptions need the written consent of the $c lead.</p><h2>How to do it</h2><ol><li>Open a ticket with the label $t.</li><li>Run the check below.</li></ol><pre class='wp-block-code'><code>handbook check --topic $t</code></pre><figure class='wp-block-table'><table><tr><th>Step</th><th>Days</th></tr><tr><td>Request</td><td>2</td></tr></table></figure><p>See the <a href='$urls[0]'>travel policy</a> (<a href='" . get_attachment_link($ids[0]) . "'>about it</a>) and the <a href='$urls[1]'>checklist</a>.</p>"]);
  _wp_put_post_revision(['ID' => $id, 'post_title' => $t, 'post_content' => "A REPLACED first draft about $t."]); _wp_put_post_revision($id);
  foreach (["Thanks, I had wondered about $t for months.", 'Does this hold for contractors too?'] as $n => $text)
    wp_insert_comment(['comment_post_ID' => $id, 'comment_author' => "Reader $n", 'comment_content' => $text, 'comment_approved' => 1]); }
flush_rewrite_rules();
PHP
php install.php "$W" >>seed.log 2>&1; php seed.php "$W" >>seed.log 2>&1
echo '<?php if (file_exists($_SERVER["DOCUMENT_ROOT"] . parse_url($_SERVER["REQUEST_URI"], PHP_URL_PATH))) return false; $_SERVER["SCRIPT_NAME"] = $_SERVER["PHP_SELF"] = "/index.php"; unset($_SERVER["PATH_INFO"]); require $_SERVER["DOCUMENT_ROOT"] . "/index.php";' >router.php
touch seeded
fi
php -d opcache.enable_cli=1 -S "127.0.0.1:$PORT" -t "$W" router.php & WEB=$!; wait $WEB
