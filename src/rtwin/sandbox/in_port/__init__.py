"""What runs inside the port's own Python, which need not have rtwin.

So these modules import only the standard library and each other, and keep to Python 3.8.
"""
