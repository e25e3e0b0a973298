"""Find the images you mean by marking a few of them."""
