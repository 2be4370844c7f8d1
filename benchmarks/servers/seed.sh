# Sourced by the servers' scripts: it writes travel.pdf, checklist.docx and topics.txt here.
python3 - <<'PY'   # a two-page PDF and a docx, with the standard library alone
import zipfile
pages = ["Travel policy. Book trains through the office. Keep every receipt.", "Hotel limit. A night in a hotel may cost at most 140 euros."]
o = ["<</Type/Catalog/Pages 2 0 R>>", "<</Type/Pages/Kids[4 0 R 6 0 R]/Count 2>>", "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>"]
for i, t in enumerate(pages):
    s = f"BT /F1 12 Tf 72 720 Td ({t}) Tj ET"
    o += [f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<</F1 3 0 R>>>>/Contents {5+2*i} 0 R>>", f"<</Length {len(s)}>>\nstream\n{s}\nendstream"]
b, x = "%PDF-1.4\n", ""
for i, t in enumerate(o, 1):
    x += f"{len(b):010} 00000 n \n"; b += f"{i} 0 obj\n{t}\nendobj\n"
open("travel.pdf", "w").write(f"{b}xref\n0 8\n0000000000 65535 f \n{x}trailer<</Size 8/Root 1 0 R>>\nstartxref\n{len(b)}\n%%EOF\n")
N = "http://schemas.openxmlformats.org"
with zipfile.ZipFile("checklist.docx", "w") as z:
    z.writestr("[Content_Types].xml", f'<Types xmlns="{N}/package/2006/content-types"><Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/><Override PartName="/word/document.xml" ContentType="application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"/></Types>')
    z.writestr("_rels/.rels", f'<Relationships xmlns="{N}/package/2006/relationships"><Relationship Id="r" Type="{N}/officeDocument/2006/relationships/officeDocument" Target="word/document.xml"/></Relationships>')
    z.writestr("word/document.xml", f'<w:document xmlns:w="{N}/wordprocessingml/2006/main"><w:body><w:p><w:r><w:t>First day checklist: collect your badge at reception.</w:t></w:r></w:p></w:body></w:document>')
PY
cat > topics.txt <<'TXT'
Backups|Operations|Backups run every night at two and are kept for ninety days in the Leipzig vault.
Deployments|Operations|Releases go out on Tuesday mornings, first to the canary and an hour later to everyone.
Incidents|Operations|The engineer on call answers a page within fifteen minutes and opens a timeline.
Monitoring|Operations|An alert fires when the error rate stays above two percent for five minutes.
Databases|Operations|Schema changes need a reviewed migration and a tested way back.
Passwords|Security|Secrets live in the team safe and are rotated every six months.
Laptops|Security|Every disk is encrypted, and a lost laptop is reported the same day.
Visitors|Security|Guests sign in at reception and wear an orange lanyard.
Holidays|People|Everyone has thirty days of leave, of which five may be carried over.
Expenses|People|Claims are paid with the next salary if they arrive by the twentieth.
Onboarding|People|A new colleague gets a buddy and ships a small change in the first week.
Training|People|Each person may spend twelve hundred euros a year on courses and books.
TXT
