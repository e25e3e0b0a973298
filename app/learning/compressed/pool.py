CompressedPool = None
