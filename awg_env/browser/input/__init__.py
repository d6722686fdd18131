"""Acting in a tab with real input events."""
