"""Writes the world's people, catalogue and orders into Oscar's tables."""

from collections import Counter
from datetime import timedelta
from statistics import mean
from typing import Any

from django.apps import apps
from django.contrib.auth.hashers import make_password
from django.utils.text import slugify

from awg_env.tasks.sandbox import words
from awg_env.tasks.sandbox.project.pristine import OPENING_DAY, insert
from awg_env.tasks.sandbox.project.search import index_all
from awg_env.tasks.sandbox.shop.world import (
    CUSTOMER,
    MANAGER,
    MY_BASKET,
    WISH_LISTS,
    Order,
    Person,
    Shop,
    shop_in,
)
from awg_env.tasks.sandbox.sites import PASSWORD
from awg_env.tasks.sandbox.world import NOW, World


def seed(world: World) -> None:
    shop = shop_in(world)
    apps.get_model("sites.Site").objects.update(domain="shop.test", name="Larkfield")
    insert(
        "address.Country",
        iso_3166_1_a2="GB",
        printable_name="United Kingdom",
        is_shipping_country=True,
    )
    _seed_people(shop)
    _seed_catalogue(shop)
    _seed_reviews(shop)
    _seed_vouchers(shop)
    for order in shop.orders:
        _seed_order(order)
    _seed_statistics(shop)
    insert("basket.Basket", id=MY_BASKET - 1, owner_id=MANAGER.id)
    insert("basket.Basket", id=MY_BASKET, owner_id=CUSTOMER.id)
    _seed_wish_lists(shop)
    index_all("catalogue.Product", "product_class", "stockrecords", "categories")


def _seed_wish_lists(shop: Shop) -> None:
    lists = {}
    for number, (name, key) in enumerate(WISH_LISTS.items()):
        created = OPENING_DAY + timedelta(days=number)
        lists[name] = insert(
            "wishlists.WishList", created, owner_id=CUSTOMER.id, name=name, key=key
        )
    for wish in shop.wishes:
        insert(
            "wishlists.Line",
            id=wish.id,
            wishlist=lists[wish.list_name],
            product_id=wish.product.id,
            title=wish.product.title,
        )


def _address(person: Person) -> dict[str, Any]:
    return {
        "first_name": person.first_name,
        "last_name": person.last_name,
        "line1": person.address.street,
        "line4": person.address.town,
        "postcode": person.address.postcode,
        "country_id": "GB",
    }


def insert_user(person: Person, *, logs_in: bool, **rights: bool) -> None:
    """Add a person's account, which all the sites share. Only the agent's have a password."""
    insert(
        "auth.User",
        id=person.id,
        username=person.username,
        email=person.email,
        first_name=person.first_name,
        last_name=person.last_name,
        password=make_password(PASSWORD, salt="a-fixed-salt-for-a-demo-site") if logs_in else "!",
        date_joined=OPENING_DAY + timedelta(days=person.id),
        # What logging in writes, so that an episode which logs in differs from no other.
        last_login=NOW if logs_in else None,
        **rights,
    )


def _seed_people(shop: Shop) -> None:
    for person in (CUSTOMER, MANAGER, *shop.people):
        rights = dict.fromkeys(("is_staff", "is_superuser"), person == MANAGER)
        insert_user(person, logs_in=person in (CUSTOMER, MANAGER), **rights)
        apps.get_model("address.UserAddress").objects.create(user_id=person.id, **_address(person))


def _seed_catalogue(shop: Shop) -> None:
    categories, classes, attributes = {}, {}, {}
    for department, names in words.DEPARTMENTS.items():
        root = apps.get_model("catalogue.Category").add_root(name=department)
        for name in names:
            categories[name] = root.add_child(name=name)
        classes[department] = insert("catalogue.ProductClass", name=f"{department} goods")
        for name, kind in (("Material", "text"), ("Weight in grams", "integer")):
            attributes[department, kind] = insert(
                "catalogue.ProductAttribute",
                product_class=classes[department],
                name=name,
                code=name.split()[0].lower(),
                type=kind,
            )
    suppliers = {name: insert("partner.Partner", name=name) for name in words.SUPPLIERS}
    for product in shop.products:
        listed = OPENING_DAY + timedelta(hours=product.id)
        insert(
            "catalogue.Product",
            listed,
            id=product.id,
            title=product.title,
            slug=slugify(product.title),
            upc=f"20{product.id:06}",
            product_class=classes[product.department],
            description=f"<p>A fictional product from the {product.category} range.</p>",
        )
        owner = {"product_id": product.id}
        insert("catalogue.ProductCategory", category=categories[product.category], **owner)
        insert("catalogue.ProductImage", original=f"{product.colour}.svg", **owner)
        for kind, value in (("text", product.material), ("integer", product.grams)):
            insert(
                "catalogue.ProductAttributeValue",
                attribute=attributes[product.department, kind],
                **{f"value_{kind}": value},
                **owner,
            )
        insert(
            "partner.StockRecord",
            id=product.id,
            partner=suppliers[product.supplier],
            partner_sku=product.sku,
            price=product.price,
            num_in_stock=product.stock,
            **owner,
        )


def _seed_reviews(shop: Shop) -> None:
    model = apps.get_model("reviews.ProductReview")
    scores: dict[int, list[int]] = {}
    for review in shop.reviews:
        insert(
            "reviews.ProductReview",
            review.written,
            id=review.id,
            product_id=review.product.id,
            user_id=review.author.id,
            score=review.score,
            title=review.title,
            body=review.body,
            status=model.APPROVED if review.approved else model.FOR_MODERATION,
        )
        if review.approved:
            scores.setdefault(review.product.id, []).append(review.score)
    for product_id, given in scores.items():
        apps.get_model("catalogue.Product").objects.filter(id=product_id).update(rating=mean(given))


def _seed_vouchers(shop: Shop) -> None:
    everything = insert("offer.Range", name="All products", includes_all_products=True)
    condition = insert("offer.Condition", range=everything, type="Count", value=1)
    for number, voucher in enumerate(shop.vouchers):
        name = f"{voucher.sale} sale"
        benefit = insert(
            "offer.Benefit", range=everything, type="Percentage", value=voucher.percent
        )
        offer = insert(
            "offer.ConditionalOffer",
            name=name,
            offer_type="Voucher",
            condition=condition,
            benefit=benefit,
        )
        insert(
            "voucher.Voucher",
            OPENING_DAY + timedelta(days=number),
            name=name,
            code=voucher.code,
            start_datetime=OPENING_DAY,
            end_datetime=NOW + timedelta(days=90),
        ).offers.add(offer)


def _seed_statistics(shop: Shop) -> None:
    """The running totals that Oscar keeps as orders are placed."""
    for person in (CUSTOMER, *shop.people):
        if orders := [order for order in shop.orders if order.customer == person]:
            lines = [line for order in orders for line in order.lines]
            insert(
                "analytics.UserRecord",
                user_id=person.id,
                num_orders=len(orders),
                num_order_lines=len(lines),
                num_order_items=sum(line.quantity for line in lines),
                total_spent=sum(order.total for order in orders),
                date_last_order=orders[-1].placed,
            )
    sold: Counter[int] = Counter()
    for order in shop.orders:
        sold.update({line.product.id: line.quantity for line in order.lines})
    for product_id, count in sold.items():
        insert("analytics.ProductRecord", product_id=product_id, num_purchases=count)


def _seed_order(order: Order) -> None:
    insert(
        "order.Order",
        id=order.id,
        number=order.number,
        site_id=1,
        user_id=order.customer.id,
        shipping_address=insert("order.ShippingAddress", **_address(order.customer)),
        shipping_method="Free shipping",
        total_incl_tax=order.total,
        total_excl_tax=order.total,
        status=order.status,
        date_placed=order.placed,
    )
    for line in order.lines:
        product = line.product
        insert(
            "order.Line",
            order_id=order.id,
            product_id=product.id,
            stockrecord_id=product.id,
            partner_id=words.SUPPLIERS.index(product.supplier) + 1,
            partner_name=product.supplier,
            partner_sku=product.sku,
            title=product.title,
            upc=f"20{product.id:06}",
            quantity=line.quantity,
            num_allocated=0,
            unit_price_incl_tax=product.price,
            unit_price_excl_tax=product.price,
            line_price_incl_tax=line.total,
            line_price_excl_tax=line.total,
            line_price_before_discounts_incl_tax=line.total,
            line_price_before_discounts_excl_tax=line.total,
        )
