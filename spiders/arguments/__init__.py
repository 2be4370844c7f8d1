"""The spiders' arguments, validated before any request."""
