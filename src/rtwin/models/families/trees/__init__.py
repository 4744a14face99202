"""Decision trees: ctree, of party and of partykit, and rpart."""

from rtwin.models import register_r_side

register_r_side("ctree", r_classes=("constparty", "BinaryTree"), required="prediction", members=False)
register_r_side("rpart", required="prediction", members=False)
