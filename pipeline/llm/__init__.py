"""Language models: the three kinds, their prompts and replies, and what calling them costs."""
