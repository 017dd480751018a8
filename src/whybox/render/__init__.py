"""Results as text, Markdown, LaTeX, plots and HTML."""
