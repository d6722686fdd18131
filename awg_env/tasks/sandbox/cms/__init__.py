"""Wagtail: the shop's journal at cms.test, and its editor below /admin."""
