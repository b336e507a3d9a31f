"""One module a page. Each turns a visit into blocks."""
