"""Each encoder's stored vectors, and the exact and compressed indexes over them."""
