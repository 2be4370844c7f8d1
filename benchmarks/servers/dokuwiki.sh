#!/bin/bash
# dokuwiki.sh DIR PORT: Debian's DokuWiki, seeded, served on 127.0.0.1:PORT (foreground).
# `scripts/server-packages.sh` fills $PACKAGES. Login: admin / loopback-test-pass.
set -eu; HERE=$(cd "$(dirname "$0")" && pwd); mkdir -p "$1"; cd "$1"; D=$PWD; PORT=$2; R=$D/pkg; W=$R/usr/share/dokuwiki; C=$R/etc/dokuwiki
if [ ! -e seeded ]; then
for d in "$PACKAGES"/dokuwiki/*.deb; do dpkg -x "$d" pkg; done
rm "$W"/lib/{tpl,plugins} "$C"/{acl,users}.auth.php; mv "$R"/var/lib/dokuwiki/lib/{tpl,plugins} "$W/lib"
rm -rf "$R"/var/lib/dokuwiki/data/pages/{wiki,playground} "$W"/lib/plugins/{extension,popularity}  # these make the server call outside hosts
grep -rlE "/etc/dokuwiki|/usr/share/php" "$W" --include=*.php | xargs sed -i -E "s#(['\"])(/etc/dokuwiki|/usr/share/php)#\1$R\2#g"
. "$HERE/seed.sh"
cat >"$C/local.php" <<PHP
<?php \$conf['title'] = 'Team Wiki'; \$conf['savedir'] = '$R/var/lib/dokuwiki/data'; \$conf['useacl'] = 1;
\$conf['superuser'] = '@admin'; \$conf['manager'] = '@manager'; \$conf['updatecheck'] = 0; \$conf['dnslookups'] = 0;
PHP
printf '* @ALL 1\n* @user 8\n' >"$C/acl.auth.php"
echo "admin:$(php -r 'echo password_hash("loopback-test-pass", PASSWORD_BCRYPT);'):Admin:admin@example.invalid:admin,user" >"$C/users.auth.php"
cp travel.pdf checklist.docx "$R/var/lib/dokuwiki/data/media"
put() { cat >page.txt; php "$W/bin/dwpage.php" -u admin commit -m edit page.txt "$1" >>seed.log 2>&1; }
index=$'====== Team handbook ======\nWelcome. These are the rules that we work by.\n'
while IFS='|' read -r t c s; do echo "A REPLACED first draft about $t." | put "$c:$t"; done <topics.txt; sleep 1
while IFS='|' read -r t c s; do index+=$'\n'"  * [[$c:$t]]"; put "$c:$t" <<WIKI
====== $t ======
**$t** are covered by this page of the handbook.((Decided by the $c board.)) Read it before you ask in the chat.
===== The rule =====
$s Exceptions need the written consent of the $c lead.
===== How to do it =====
  - Open a ticket with the label $t.
  - Run the check below, and paste what it prints.
<code bash check.sh>
handbook check --topic $t
</code>
==== Deadlines ====
^ Step ^ Days ^
| Request | 2 |
| Approval | 5 |
===== See also =====
  * {{:travel.pdf|Travel policy}}, {{:checklist.docx}}, [[Glossary]]
WIKI
done <topics.txt
echo "$index" | put start; touch seeded
fi
exec php -d opcache.enable_cli=1 -S "127.0.0.1:$PORT" -t "$W"
