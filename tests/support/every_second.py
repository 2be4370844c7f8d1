"""`sitesheaf schedule jobs.toml`, with every job due each second instead of each minute."""

from apscheduler.triggers.cron import CronTrigger

from sitesheaf.crawler.cli import jobs, main

if __name__ == "__main__":
    jobs.CronTrigger = lambda expression, zone: CronTrigger(second="*", timezone=zone)
    main(["schedule", "jobs.toml"])
