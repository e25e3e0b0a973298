"""FastAPI: API routes, pages and access guards."""
