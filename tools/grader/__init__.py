"""Writes the labs' starters and grades them. docs/teaching.md is the manual."""
