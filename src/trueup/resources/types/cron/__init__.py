"""The `cron` type and its provider."""
