"""The exporters and storages of feeds, by format and by scheme."""

_HERE = "sitesheaf.crawler.deliver.feeds"

# Scrapy lacks these, so every spider of the project gets them.
ADDED_EXPORTERS = {
    "xlsx": f"{_HERE}.xlsx.XlsxExporter",
    "parquet": f"{_HERE}.parquet.ParquetExporter",
    "gz": f"{_HERE}.storage.unresolved_exporter",
}
# These replace Scrapy's, for our own spiders.
STRICT_EXPORTERS = {
    "json": f"{_HERE}.json.JsonExporter",
    **dict.fromkeys(("jsonl", "jsonlines", "jl"), f"{_HERE}.json.JsonLinesExporter"),
    "csv": f"{_HERE}.rows.CsvExporter",
}
BRIEF_EXPORTERS = {"xlsx": f"{_HERE}.brief_xlsx.BriefXlsxExporter"}
STORAGES = dict.fromkeys(("", "file"), f"{_HERE}.storage.AtomicFileStorage")
