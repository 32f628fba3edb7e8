"""The HTML that people open: the run's `index.html`, and the frame that it shares with the served pages."""

from roadtriage_console.page.run_page import write_page

__all__ = ["write_page"]
