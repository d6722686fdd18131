"""django-machina: the forum of the shop's customers, at forum.test."""
