"""k-means clustering."""

from rtwin.models import register_r_side

register_r_side("kmeans", required=("cluster", "centers"), members=False)
