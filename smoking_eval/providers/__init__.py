"""One module a wire format: build a request and read a reply. `faults` classifies errors for all."""
