"""Values of any library, read into the few forms that are compared."""
