"""Text as people type it: one tokenizer, the doubts that it can raise, and its simple kinds."""
