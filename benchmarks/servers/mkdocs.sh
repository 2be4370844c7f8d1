#!/bin/bash
# mkdocs.sh DIR PORT: MkDocs Material with tabs, admonitions, details and math, on 127.0.0.1:PORT (foreground).
# `scripts/server-packages.sh` fills $PACKAGES. No outside fonts or scripts. Rebuild: mkdocs build in DIR.
set -eu; mkdir -p "$1"/docs/guide; cd "$1"; PORT=$2
MKDOCS=$PACKAGES/mkdocs/bin/mkdocs
cat >mkdocs.yml <<YAML
site_name: Widget Docs
site_url: http://127.0.0.1:$PORT/
theme: {name: material, font: false, features: [content.code.copy, navigation.footer]}
markdown_extensions: [admonition, attr_list, def_list, footnotes, tables, pymdownx.details, pymdownx.superfences, pymdownx.keys,
  {toc: {permalink: true}}, {pymdownx.tabbed: {alternate_style: true}}, {pymdownx.arithmatex: {generic: true}},
  {pymdownx.highlight: {anchor_linenums: true}}, {pymdownx.tasklist: {custom_checkbox: true}}]
YAML
printf '# Widget\n\nWidget moves files between machines. Start with the [guide](guide/install.md).\n' >docs/index.md
for t in install configure upgrade backup restore monitor secure scale debug remove; do
sed "s/TOPIC/$t/g" >"docs/guide/$t.md" <<'MD'
# How to TOPIC

This page explains how to TOPIC Widget on one machine.[^1] Press ++ctrl+c++ to stop.

## Commands {#cmd}

=== "Linux"

    ```sh
    sudo widget TOPIC --system
    ```

=== "Windows"

    ```powershell
    widget.exe TOPIC /user
    ```

!!! warning "Data loss"
    Never TOPIC while a transfer is running.

??? note "Why does it take so long?"
    Every block is hashed before we TOPIC.

## Sizing

The time is \(t = n^2 / b\), and in all:

\[ T = \sum_{i=1}^{k} \frac{n_i}{b} \]

```python title="TOPIC.py" linenums="1"
import widget
widget.run("TOPIC")
```

| Option | Default |
| --- | --- |
| `--jobs` | 4 |

- [x] Works on Linux
- [ ] Works on BSD

`timeout`
:   Seconds to wait.

[^1]: Clusters need a licence.
MD
done
"$MKDOCS" build -q; touch seeded; exec python3 -m http.server "$PORT" --bind 127.0.0.1 -d site
