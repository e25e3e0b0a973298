"""Learning from the regions of images, when only whole images have labels. See docs/regions.md."""
