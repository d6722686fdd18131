"""django-helpdesk: the tickets of the shop's customers, at helpdesk.test."""
