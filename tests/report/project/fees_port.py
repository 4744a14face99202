def commission(price):
    return price / 10


def initials(seller):
    return [name[0] for name in seller]
