"""Autocorrelations, autocovariances and partial autocorrelations of one series."""

from rtwin.models import register_r_side

register_r_side("acf", required="estimate")
