#!/bin/bash
# mediawiki.sh DIR PORT: Debian's MediaWiki on SQLite, seeded, served on 127.0.0.1:PORT (foreground).
# `scripts/server-packages.sh` fills $PACKAGES. Login: Admin / loopback-test-pass.
# `touch DIR/private` puts it behind its login. Articles are at /index.php/Title.
set -eu; HERE=$(cd "$(dirname "$0")" && pwd); mkdir -p "$1"; cd "$1"; D=$PWD; PORT=$2; W=$D/pkg/usr/share/mediawiki
if [ ! -e seeded ]; then
for d in "$PACKAGES"/mediawiki/*.deb; do dpkg -x "$d" pkg; done
rm "$W"/{LocalSettings.php,images,extensions,config}; mkdir "$W/images"; ln -s extensions-core "$W/extensions"
. "$HERE/seed.sh"
m() { s=$1; shift; php "$W/maintenance/$s.php" "$@" >>"$D/seed.log"; }
m install --dbtype sqlite --dbpath "$D/db" --confpath "$W" --server "http://127.0.0.1:$PORT" --scriptpath '' --extensions Cite --skins Vector --pass loopback-test-pass 'Team Wiki' Admin
cat >>"$W/LocalSettings.php" <<PHP
\$wgEnableUploads = true; \$wgFileExtensions = ['pdf', 'docx', 'png']; \$wgVerifyMimeType = false;
\$wgPingback = false; \$wgUseInstantCommons = false; \$wgEnableEmail = false; \$wgCacheDirectory = '$D/cache';
\$wgDBerrorLog = false; \$wgDebugLogGroups = [];
if (file_exists('$D/private')) \$wgGroupPermissions['*']['read'] = false;
PHP
mkdir up old new; cp travel.pdf checklist.docx up; m importImages up --user Admin --comment 'Office paper'
index='Welcome to the team handbook. It holds the rules that we work by.'
while IFS='|' read -r t c s; do
  echo "A REPLACED first draft about $t." >"old/$t"; index+=$'\n'"* [[$t]]"
  cat >"new/$t" <<WIKI
{| class="infobox" style="float:right"
! Owner || $c team
|-
! Review || Yearly
|}
'''$t''' are covered by this page of the handbook.<ref>Decided by the $c board.</ref> Read it before you ask in the chat.
== The rule ==
$s Exceptions need the written consent of the $c lead.
== How to do it ==
# Open a ticket with the label $t.
# Run the check below, and paste what it prints.
<pre>handbook check --topic $t</pre>
=== Deadlines ===
{| class="wikitable"
! Step !! Days
|-
| Request || 2
|-
| Approval || 5
|}
== See also ==
* [[Media:Travel.pdf|Travel policy]], [[:File:Checklist.docx]], [[Glossary of $c]]
<references/>
[[Category:$c]]
WIKI
done <topics.txt
for c in Operations Security People; do echo "Pages that the $c team looks after." >"new/Category:$c"; done
echo "$index" >'new/Main Page'; echo '#REDIRECT [[Holidays]]' >new/Vacation; echo 'See also [[Vacation]].' >>'new/Main Page'
printf '== Is ninety days enough? ==\nThe auditors asked for longer. ~~~~\n' >new/Talk:Backups
m importTextFiles -u Admin --rc old/*; sleep 1; m importTextFiles -u Admin --rc --overwrite new/*; m runJobs; touch seeded
fi
exec php -d opcache.enable_cli=1 -S "127.0.0.1:$PORT" -t "$W"
