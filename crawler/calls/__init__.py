"""The Python calls, which `import sitesheaf` offers."""
