"""The vocabulary of the seed data. Every name is invented."""

import itertools
from random import Random

from awg_env.tasks.sandbox.world import World

COLOURS = (
    "Black", "Coral", "Crimson", "Gold", "Indigo", "Ivory", "Navy", "Olive", "Silver", "Teal",
)  # fmt: skip

MATERIALS = ("Aluminium", "Bamboo", "Canvas", "Ceramic", "Cork", "Oak", "Recycled plastic", "Steel")

# Department, then category, then what it sells. Oscar's listings cut titles at four words.
DEPARTMENTS = {
    "Home": {
        "Cookware": ("Saucepan", "Skillet", "Stockpot"),
        "Lighting": ("Desk Lamp", "Floor Lamp", "Night Light"),
        "Storage": ("Shoe Rack", "Laundry Hamper", "Spice Tin"),
        "Tableware": ("Teapot", "Salad Bowl", "Water Jug"),
    },
    "Outdoors": {
        "Camping": ("Hammock", "Lantern", "Camp Stove"),
        "Cycling": ("Pannier", "Bike Pump", "Helmet"),
        "Gardening": ("Trowel", "Watering Can", "Planter"),
        "Hiking": ("Rucksack", "Flask", "Compass"),
    },
    "Office": {
        "Desks": ("Monitor Stand", "Footrest", "Letter Tray"),
        "Stationery": ("Notebook", "Fountain Pen", "Stapler"),
        "Audio": ("Headphones", "Speaker", "Microphone"),
    },
    "Leisure": {
        "Crafts": ("Easel", "Sewing Kit", "Hand Loom"),
        "Fitness": ("Yoga Mat", "Kettlebell", "Skipping Rope"),
        "Games": ("Chess Set", "Jigsaw", "Dartboard"),
    },
}

SUPPLIERS = ("Northgate Depot", "Pellam Wholesale", "Quillon Imports", "Rookery Goods")

FIRST_NAMES = (
    "Ada", "Bashir", "Carys", "Dmitri", "Esme", "Farid", "Greta", "Hiro", "Imani", "Jonas",
    "Keiko", "Lucan", "Mirela", "Nikhil", "Odette", "Pablo", "Quinn", "Rosalind", "Soren", "Tamsin",
)  # fmt: skip

STREETS = (
    "Anvil Row", "Bellrope Lane", "Cinder Walk", "Dovecote Close", "Eelpie Street",
    "Fuller Yard", "Gossamer Way", "Hawker Hill", "Inkwell Road", "Jackdaw Terrace",
)  # fmt: skip

TOWNS = (
    "Ambermouth", "Brackenfirth", "Coldharrow", "Dunlinby", "Elverstoke", "Fallowmere",
    "Gullhaven", "Hazelwick",
)  # fmt: skip

# By score, from one star to five.
VERDICTS = (
    ("Broke at once", "Not as pictured", "Sent it back"),
    ("Feels flimsy", "Hoped for more", "Too dear"),
    ("Does the job", "Fair for the price", "Mixed feelings"),
    ("Good value", "Solid and neat", "Pleased with it"),
    ("Best I have owned", "Faultless", "Would buy again"),
)

REMARKS = (
    "Mine arrived two days early.",
    "I have used it every week since spring.",
    "The colour is darker than I expected.",
    "It is lighter than it looks.",
    "The packaging could be simpler.",
    "My neighbour has the same one.",
    "It took a while to get used to.",
    "The finish has held up well.",
    "I keep it in the hall cupboard.",
    "The leaflet in the box explains most of it.",
)

REPLIES = (
    "I wondered about that too.",
    "Mine has been fine so far.",
    "Support answered me within a day.",
    "It depends on how often you use it.",
    "I had the opposite experience.",
    "Thanks, that clears it up.",
    "A damp cloth and some patience did it for me.",
    "I would wait for the next sale.",
    "Following, as I am about to order one.",
    "There was a thread on this last winter.",
)

QUESTIONS = (
    "How do I clean the {}?",
    "First month with the {}",
    "Spare parts for the {}",
    "Is the {} worth it?",
    "Travelling with the {}",
)

POLLS = {
    "Favourite season for a sale": ("Spring", "Summer", "Autumn", "Winter"),
    "Best day for deliveries": ("Monday", "Wednesday", "Friday", "Saturday"),
    "Preferred packaging": ("Cardboard", "Paper wrap", "Cloth bag", "Returnable crate"),
    "Next department to open": ("Books", "Pets", "Music", "Toys"),
    "How often to send the newsletter": ("Weekly", "Fortnightly", "Monthly", "Quarterly"),
    "Venue for the members' meeting": ("Library", "Town hall", "Park", "Warehouse"),
}

SALES = ("Lantern Week", "Founders Day", "Midsummer", "Harvest", "Rainy Day", "Moving House")

PURPOSES = (
    "a student", "my parents", "a wedding present", "a small flat", "daily use", "a beginner",
    "the winter", "a tight budget", "a colleague", "our club", "the holidays", "a raffle",
)  # fmt: skip

_BRANDS, _LAST_NAMES = 12, 16
_STEMS = (
    "Bex", "Carn", "Dray", "Eller", "Farn", "Gald", "Hal", "Ivel", "Jar", "Kel", "Lud", "Mar",
    "Nor", "Ot", "Pen", "Quar", "Rud", "Sel", "Thur", "Ul", "Ver", "Wex", "Yar", "Zen",
)  # fmt: skip
_ENDINGS = (
    "bury", "combe", "dale", "field", "ford", "gate", "holme", "hurst", "land", "mere", "ridge",
    "shaw", "stead", "thorpe", "wick", "worth",
)  # fmt: skip


def proper_names(world: World) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """A world's brands and its last names. No two worlds share one."""
    names = ["".join(parts) for parts in itertools.product(_STEMS, _ENDINGS)]
    Random(0).shuffle(names)
    own = names[(_BRANDS + _LAST_NAMES) * (world.number - 1) :]
    return tuple(own[:_BRANDS]), tuple(own[_BRANDS:][:_LAST_NAMES])
