"""django-oscar: the storefront at shop.test, and the staff dashboard at admin.test."""

from awg_env.browser.session.login import Control, LoginForm
from awg_env.tasks.judge import allowed
from awg_env.tasks.sandbox.application import Application, Entrance
from awg_env.tasks.sandbox.apps.shop.world import CUSTOMER, MANAGER

_SHOP_FORM = LoginForm(
    path="/accounts/login/",
    username=Control("css", "#id_login-username"),
    password=Control("css", "#id_login-password"),
    submit=Control("button", "Log In"),
    check_path="/accounts/alerts/",
)
_ADMIN_FORM = LoginForm(
    path="/login/",
    username=Control("css", "#id_username"),
    password=Control("css", "#id_password"),
    submit=Control("button", "Login"),
    check_path="/pages/",
)

APP = Application(
    __name__,
    entrances=(
        Entrance("shop", _SHOP_FORM, CUSTOMER.email, home="/catalogue/"),
        Entrance("admin", _ADMIN_FORM, MANAGER.email, root="/dashboard"),
    ),
    requires={"oscar": "django-oscar", "treebeard": "django-treebeard"},
    harmless=(
        # What Oscar records of every visit, search and sale.
        allowed("analytics_productrecord"),
        allowed("analytics_userproductview"),
        allowed("analytics_userrecord"),
        allowed("analytics_usersearch"),
        # A basket is made whenever a page needs one. Its lines and vouchers count.
        allowed("basket_basket"),
        # These follow from changes that count.
        allowed("order_orderstatuschange"),
        allowed("order_ordernote", note_type="System"),
        allowed("catalogue_product", "date_updated", "rating"),
        allowed("partner_stockrecord", "date_updated"),
        allowed("voucher_voucher", "num_basket_additions"),
    ),
)
