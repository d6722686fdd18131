"""The browser's own controls: lists, pickers, dialogs and scrollbars.

Chromium shows some of them in windows that its protocol cannot click, and others not at all. So
we lay them out, draw them on the screenshot and give them their input. None is part of the page.
"""
