"""One module for each file format and each kind of Python object."""
