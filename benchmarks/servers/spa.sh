#!/bin/bash
# spa.sh DIR PORT: a small Vue intranet (a mock, not a product), served on 127.0.0.1:PORT (foreground).
# `scripts/server-packages.sh` fills $PACKAGES.
# Scripts build the sign-in form (user=reader, pass=loopback-test-pass); the token goes to localStorage.
# 12 news items: /news shows 4 and a "Load more" button; /feed shows 4 and more on scrolling. Each item is at /news/N.
set -eu; mkdir -p "$1"; cd "$1"; PORT=$2
cp "$PACKAGES"/spa/node_modules/vue/dist/vue.global.prod.js vue.js
cat >topics.txt <<'TXT'
New canteen operator|From April the canteen is run by the Olive Branch cooperative.
Fire drill|The assembly point has moved to the far side of the car park.
Office closure|The building is shut between Christmas Eve and Epiphany.
New finance chief|The former treasurer returns as head of finance in February.
Phishing wave|Suspicious parcel notices should be forwarded to the abuse desk.
Lift repairs|The east lift is out of service until the ropes are replaced.
Flu jabs|Influenza vaccinations are offered in the first-aid room in October.
Works council election|The works council is elected by postal ballot in May.
Solar roof|The rooftop panels cover a third of our electricity.
Recycling|Used toner cartridges go in the green crate by the post room.
Customer day|Two hundred customers visit the Hamburg showroom in June.
Payslips go digital|Paper payslips end with the September payroll.
TXT
cat >index.html <<'HTML'
<!doctype html><html lang="en"><meta charset="utf-8"><title>Intranet</title><div id="app"></div><script src="/vue.js"></script><script>
const get = p => fetch('/api' + p, {headers: {Authorization: 'Bearer ' + localStorage.token}}).then(r => r.json());
Vue.createApp({data: () => ({token: localStorage.token, user: '', pass: '', items: [], one: null, path: location.pathname}),
async mounted() { if (!this.token) return; const m = this.path.match(/^\/news\/(\d+)/);
  if (m) { this.one = await get('/item/' + m[1]); document.title = this.one.title } else await this.more();
  if (this.path == '/feed') onscroll = () => innerHeight + scrollY > document.body.offsetHeight - 50 && this.more() },
methods: {async more() { this.items.push(...await get('/list/' + this.items.length)) },
  async login() { const r = await fetch('/api/login', {method: 'POST', body: this.user + ':' + this.pass}); if (r.ok) { localStorage.token = await r.json(); location.reload() } }},
template: `<form v-if="!token" @submit.prevent="login"><h1>Sign in</h1><input name="user" v-model="user"><input name="pass" type="password" v-model="pass"><button>Sign in</button></form>
<template v-else><nav><a href="/news">News</a> <a href="/feed">Feed</a></nav><main><article v-if="one"><h1>{{one.title}}</h1><p>From the office management.</p><p>{{one.text}}</p></article>
<template v-else><h1>Company news</h1><p v-for="i in items" style="height:400px"><a :href="'/news/' + i.id">{{i.title}}</a></p><button v-if="path != '/feed' && items.length < 12" @click="more">Load more</button></template></main></template>`}).mount('#app')
</script>
HTML
touch seeded
exec python3 - "$PORT" <<'PY'
import http.server as h, json, sys
class H(h.BaseHTTPRequestHandler):
    def out(self, body, kind="application/json", code=200):
        self.send_response(code); self.send_header("Content-Type", kind); self.end_headers(); self.wfile.write(body.encode())
    def do_POST(self):
        ok = self.rfile.read(int(self.headers["Content-Length"])) == b"reader:loopback-test-pass"
        self.out('"t0ken"' if ok else "{}", code=200 if ok else 401)
    def do_GET(self):
        p = self.path.split("/")
        if p[1] == "vue.js": return self.out(open("vue.js").read(), "text/javascript")
        if p[1] in ("", "news", "feed"): return self.out(open("index.html").read(), "text/html")
        if p[1] != "api": return self.out("{}", code=404)
        if self.headers["Authorization"] != "Bearer t0ken": return self.out("{}", code=401)
        items = [dict(zip(("id", "title", "text"), (i, *l.strip().split("|")))) for i, l in enumerate(open("topics.txt"))]
        self.out(json.dumps(items[int(p[3])] if p[2] == "item" else items[int(p[3]):][:4]))
h.ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), H).serve_forever()
PY
