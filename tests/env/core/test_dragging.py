"""A drag ends where it was aimed."""

from support.pages import tour

ROWS = "".join(
    f"<p draggable={{0}} style=height:40px;margin:0;cursor:grab>{n}</p>" for n in "abcde"
)
# As sortable lists do, it ignores the pointer while its rows slide.
LIST = f"""<div id=list style=user-select:none>{ROWS}</div><script>let held, sliding;
    list.onmousedown = (e) => held = e.target;
    over = (row) => {{{{
      if (!held || sliding || row == held || row.parentNode != list) return;
      held.compareDocumentPosition(row) & 4 ? row.after(held) : row.before(held);
      sliding = setTimeout(() => sliding = 0, 150) }}}};
    onmouseup = ondragend = () => (held = null, did(list.textContent));"""
LISTS = {
    "drag and drop": LIST.format("true") + "ondragover = (e) => over(e.target)</script>",
    "pointer": LIST.format("false") + "onmousemove = (e) => over(e.target)</script>",
    "polling": LIST.format("false") + "let y = 0; onmousemove = (e) => y = e.y;"
    "setInterval(() => over(document.elementFromPoint(99, y)), 50)</script>",
}


def test_a_row_lands_where_it_was_aimed_though_the_list_is_animated(visit):
    for name, page in tour(visit, LISTS, action_set="extended"):
        page.do(f"drag('{page.node('a').id}', 0, 80)")
        assert page.effect == "bcade", name
        page.do(f"drag('{page.node('e').id}', 0, -160)")
        assert page.effect == "ebcad", name
