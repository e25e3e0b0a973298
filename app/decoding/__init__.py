"""Files to upright sRGB pictures. `pipeline.decode` is the one way in."""
