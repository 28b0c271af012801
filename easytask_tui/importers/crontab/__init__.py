"""From a crontab to definitions that do what cron did."""
