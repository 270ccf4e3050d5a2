"""Results as text: tables, CSV, JSON, Markdown and LaTeX. All of them stream."""
