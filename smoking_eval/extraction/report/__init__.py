"""A summary rendered for people: terminal, Markdown, LaTeX, CSV, HTML and plots."""
