"""Principal components: prcomp and princomp."""

from rtwin.models import register_r_side

register_r_side("pca", r_classes=("prcomp", "princomp"), required=("sdev", "loadings"), members=False)
