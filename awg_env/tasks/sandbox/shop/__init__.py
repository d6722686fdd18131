"""django-oscar: the storefront at shop.test, and the staff dashboard at admin.test."""
