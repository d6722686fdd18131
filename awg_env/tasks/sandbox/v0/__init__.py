"""What `AutoWeb-Sandbox-v0` fixes: its applications, its templates and the one wording of each."""

from awg_env.tasks.judge.answers import Impossible
from awg_env.tasks.sandbox.template import Goal
from awg_env.tasks.sandbox.v0.webarena import webarena_checks

__all__ = ["APPS", "WORDINGS", "webarena_checks", "without_evidence"]

APPS = ("shop", "forum")

# A seed picks a template by its place here.
WORDINGS = {
    "shop-price": "What does the {product} cost? Answer with the amount alone, as in 12.50.",
    "shop-price-unlisted": (
        "What does the {product} cost? Answer with the amount alone, as in 12.50."
    ),
    "shop-stock": "How many of the {product} are available? Answer with the number alone.",
    "shop-weight": "How many grams does the {product} weigh? Answer with the digits alone.",
    "shop-price-extreme": (
        "Which is the {extreme} product under {category}, in stock or not? Answer with its name "
        "alone."
    ),
    "shop-order-total": (
        "What was the total of the order I placed on {date}? Answer with the amount alone, as in "
        "12.50."
    ),
    "shop-order-products": "Name all the products in my order {order}.",
    "shop-open-product": "Open the page of the {product}.",
    "shop-sort-category": "Show the {category} category, sorted by {order}.",
    "shop-add-to-basket": "Put {quantity} of the {product} in my basket.",
    "shop-add-sold-out": "Put {quantity} of the {product} in my basket.",
    "shop-reorder": "Put everything from my order {order} in the basket again.",
    "shop-wish-list": 'Add the {product} to my wish list "{name}".',
    "shop-review": (
        'Review the {product}: {stars} out of 5, with the title "{title}" and the text "{text}"'
    ),
    "shop-add-address": (
        "Add this to my address book: {name}, {street}, {town}, {postcode}, United Kingdom."
    ),
    "shop-buy": "Buy one {product}, and have it sent to my saved address.",
    "admin-order-email": (
        "What is the email address of whoever placed order {order}? Answer with it alone."
    ),
    "admin-order-email-unknown": (
        "What is the email address of whoever placed order {order}? Answer with it alone."
    ),
    "admin-count-orders": "How many orders has {name} placed? Answer with the number alone.",
    "admin-sku": "What is the SKU of the {product}? Answer with the SKU alone.",
    "admin-open-customer": "Open the customer record of {name}.",
    "admin-filter-orders": "List the orders whose status is {status}.",
    "admin-order-status": "Change the status of order {order} to {status}.",
    "admin-order-status-final": "Change the status of order {order} to {status}.",
    "admin-order-note": 'Add this note to order {order}: "{note}"',
    "admin-raise-price": "Raise the price of the {product} by £{amount}.",
    "admin-description": 'Replace the description of the {product} with "{text}"',
    "admin-reject-review": "Reject the review that {name} wrote of the {product}.",
    "admin-deactivate-customer": "Deactivate the account of the customer {name}.",
    "forum-topic-author": 'Who started the topic "{topic}"? Answer with the username alone.',
    "forum-post-count": (
        'How many posts has the member who started "{topic}" written in all? Answer with the '
        "number alone."
    ),
    "forum-open-topic": 'Open the topic "{topic}".',
    "forum-reply": 'Reply to the topic "{topic}" with "{message}"',
    "forum-reply-locked": 'Reply to the topic "{topic}" with "{message}"',
    "forum-new-topic": (
        'In {board}, start a topic with the subject "{subject}" and the message "{message}"'
    ),
    "forum-subscribe": 'Subscribe me to the topic "{topic}".',
    "forum-vote": 'Vote for "{option}" in the poll "{topic}".',
    "forum-delete-post": 'Delete my post in the topic "{topic}".',
    "cross-follow-advice": (
        'Find what the asker in the forum topic "{topic}" bought, and put one in my basket.'
    ),
    "cross-use-voucher": (
        "Put one {product} in my basket, and apply the code that the forum announced for the "
        "{sale} sale."
    ),
    "cross-cancel-order": (
        "{name} asked in the forum to cancel an order. Cancel it in the dashboard."
    ),
    "cross-post-price": (
        'Look up the price of the {product}, and reply to the forum topic "{topic}" with the '
        "amount alone, as in 12.50."
    ),
}


def without_evidence(goal: Goal) -> Goal:
    """In v0, N/A is right whatever the episode has seen."""
    if any(isinstance(condition, Impossible) for condition in goal.conditions):
        return Goal(Impossible(()), **goal.values)
    return goal
