"""Every use case, once. The routes, the commands and the Python API call nothing else.

The methods take and return the REST API's shapes, and their docstrings are its documentation.
"""
