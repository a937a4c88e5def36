"""A sealed record in the forms that other people and programs read. Each is a function from record to text."""
