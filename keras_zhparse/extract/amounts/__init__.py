"""Numbers, units and ISO dates, read from entities and the text beside them."""
