"""One module a wire format: build a request, read a reply, classify an error."""
