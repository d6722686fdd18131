# Jobs by library. `widget` names what its page shows, and `state` is what the library must then hold.
# A step is [action, target, other arguments]: see `find` in player.py for targets.
# `read` is a pattern for the last observation. With no `state`, what it finds must be the library's state.

mui:
  - {goal: Choose Oslo, widget: select, steps: [[click, Cairo], [click, Oslo]], state: Oslo}
  - {goal: Search for Osaka, widget: autocomplete, steps: [[type_string, City, Os], [click, Osaka]], state: Osaka}
  - {goal: Set the volume, widget: slider, steps: [[type_string, Volume, "70"]], state: 70}
  - {goal: Lower the highest price, widget: range, steps: [[type_string, Highest price, "60"]], state: [20, 60]}
  - {goal: Switch alerts on, widget: toggle, steps: [[click, Alerts]], read: checked, state: true}
  - {goal: Give four stars, widget: rating, steps: [[click, 4 Stars]], state: 4}
  - {goal: Press the bin, widget: icons, steps: [[click, /icon=delete/]], state: delete}
  - {goal: Close a menu without choosing, widget: menu, steps: [[click, Options], [click, /backdrop/]], state: backdropClick}
mui-data-grid:
  - {goal: Sort by price and read the order, widget: sort, steps: [[click, Price]], read: "Lamp|Chair|Mug|Desk"}
  - {goal: Select a row, widget: select, steps: [[click, Mug]], state: [Mug]}
  - {goal: Rename a product, widget: edit, actions: full, steps: [[double_click, Mug], [type_string, /value="Mug"/, Cup, true]], state: Cup}
  - {goal: Read a column beyond the edge, widget: wide, actions: extended, steps: [[scroll_element, /scroll_x/, right]], read: '\b52\b'}
antd:
  - {goal: Choose a room far down a list, widget: select, steps: [[click, /combobox/], [hover, Room 2], [scroll_to, Room 31], [click, Room 31]], state: Room 31}
  - {goal: Choose a country and a city, widget: cascader, steps: [[click, /combobox/], [click, Norway], [click, Oslo]], state: [Norway, Oslo]}
  - {goal: Type a date, widget: date, steps: [[type_string, Select date, "2024-03-19", true]], state: "2024-03-19"}
  - {goal: Set the price, widget: slider, steps: [[type_string, Price, "320"]], read: max=500, state: 320}
  - {goal: Turn to a page and tell which is open, widget: pagination, steps: [[click, "3"]], read: '(?:selected|current)[^>]*?(\d)>'}
  - {goal: Tick a leaf, widget: tree, steps: [[click, /checkbox.*Oslo/]], state: [Oslo]}
radix:
  - {goal: Choose Denver, widget: select, steps: [[click, Choose a city], [click, Denver]], state: Denver}
  - {goal: Close a menu without choosing, widget: menu, steps: [[click, Options], [click, /backdrop/]], state: [opened, closed]}
  - {goal: Set the brightness, widget: slider, steps: [[type_string, Brightness, "35"]], state: [35]}
  - {goal: Accept the terms, widget: checkbox, steps: [[click, Accept the terms]], read: "Accept the terms", state: true}
react-select:
  - {goal: Choose from a list with no search, widget: plain, steps: [[click, Select...], [click, Essen]], state: [Essen]}
  - {goal: Search for Osaka, widget: search, steps: [[type_string, City, Os], [click, Osaka]], state: [Osaka]}
  - {goal: Change a choice, widget: search, steps: [[click, City], [click, Essen], [click, City], [click, Cairo]], state: [Cairo]}
  - {goal: Choose two and remove one, widget: multiple, steps: [[click, City], [click, Essen], [type_string, City, Cai, true], [click, Remove Essen]], state: [Cairo]}
headless-ui:
  - {goal: Choose Bergen, widget: listbox, steps: [[click, Athens], [click, Bergen]], state: Bergen}
  - {goal: Dismiss a dialog with no button, widget: dialog, steps: [[click, /backdrop/]], state: false}
mantine:
  - {goal: Choose two cities, widget: multiple, steps: [[click, Cities], [click, Cairo], [click, Bergen]], state: [Cairo, Bergen]}
  - {goal: Switch to the month, widget: segments, steps: [[click, Month]], read: "checked; Month", state: Month}
  - {goal: Enter a code, widget: pin, steps: [[type_string, /^<input/, "4821"]], state: "4821"}
  - {goal: Set the discount, widget: slider, steps: [[type_string, Discount, "25"]], state: 25}
react-aria:
  - {goal: Subscribe, widget: checkbox, steps: [[click, Subscribe]], read: checked, state: true}
  - {goal: Set the opacity, widget: slider, steps: [[type_string, Opacity, "80"]], state: 80}
  - {goal: Enter a birthday, widget: date, steps: [[type_string, mm, "03"], [type_string, dd, "19"], [type_string, yyyy, "1990"]], state: "1990-03-19"}
react-window:
  - {goal: Choose a row far down, widget: list, steps: [[scroll_to, Room 35], [click, Room 35]], state: Room 35}
react-datepicker:
  - {goal: Pick a day of next month, widget: date, steps: [[click, Arrival], [click, Next Month], [click, "19"]], state: Fri Apr 19 2024}
  - {goal: Type a date, widget: date, steps: [[type_string, Arrival, 07/04/2024, true]], state: Thu Jul 04 2024}
lucide:
  - {goal: Press the bin, widget: icons, steps: [[click, /icon=trash/]], state: Trash}
element-plus:
  - {goal: Choose Denver, widget: select, steps: [[click, Choose a city], [click, Denver]], state: Denver}
  - {goal: Switch alerts on, widget: toggle, steps: [[click, Alerts]], read: checked, state: true}
  - {goal: Set the zoom, widget: slider, steps: [[type_string, Zoom, "65"]], state: 65}
  - {goal: Choose the courier, widget: radio, steps: [[click, Courier]], read: "checked; Courier", state: Courier}
  - {goal: Enter the guests, widget: number, steps: [[type_string, Guests, "4", true]], state: 4}
shoelace:
  - {goal: Fill the second field, widget: input, steps: [[type_string, Email, ann@example.com]], state: ann@example.com}
  - {goal: Choose Cairo, widget: select, steps: [[click, City], [click, Cairo]], state: Cairo}
  - {goal: Switch alerts on, widget: toggle, steps: [[click, Alerts]], read: "checked; Alerts", state: true}
  - {goal: Give four stars, widget: rating, steps: [[type_string, Stars, "4"]], state: 4}
  - {goal: Press the bin, widget: icons, steps: [[click, /icon=trash/]], state: trash}
material-web:
  - {goal: Fill a field, widget: input, steps: [[type_string, Email, ann@example.com]], state: ann@example.com}
  - {goal: Ask for gift wrap, widget: checkbox, steps: [[click, Gift wrap]], read: checked, state: true}
  - {goal: Choose Cairo, widget: select, steps: [[click, City], [click, Cairo]], state: Cairo}
  - {goal: Set the volume, widget: slider, steps: [[type_string, Volume, "70"]], state: 70}
ag-grid:
  - {goal: Sort by price and read the order, widget: sort, steps: [[click, Price]], read: "Lamp|Chair|Mug|Desk"}
  - {goal: Focus a cell, widget: cell, steps: [[click, "52"]], state: [2, stock]}
  - {goal: Change a price, widget: edit, steps: [[click, "95"], [type_string, /value="95"/, "99", true]], state: 99}
  - {goal: Select a row far down, widget: long, steps: [[scroll_to, Room 41], [click, Room 41]], state: [Room 41]}
  - {goal: Read a column beyond the edge, widget: wide, actions: extended, steps: [[scroll_element, /scroll_x/, right]], read: '\b52\b'}
tabulator:
  - {goal: Sort by price and read the order, widget: sort, steps: [[click, Price]], read: "Lamp|Chair|Mug|Desk"}
  - {goal: Select a row, widget: select, steps: [[click, Mug]], state: [Mug]}
  - {goal: Rename a product, widget: edit, steps: [[click, Mug], [type_string, /value="Mug"/, Cup, true]], state: Cup}
fullcalendar:
  - {goal: Click a day, widget: month, steps: [[click, "19"]], state: "2024-03-19"}
  - {goal: Open an event, widget: month, steps: [[click, Lunch]], state: Lunch}
  - {goal: Click a day that has events, widget: month, steps: [[click, "12"]], state: "2024-03-12"}
  - {goal: Click a day of next month, widget: month, steps: [[click, Next month], [click, "15"]], state: "2024-04-15"}
monaco:
  - {goal: Replace the code, widget: editor, steps: [[type_string, /editable/, &code "if (a) {\n  b(\"c\");\n}"]], state: *code}
  - {goal: Replace the code through a textarea, widget: textarea, steps: [[type_string, /editable/, *code]], state: *code}
  - {goal: Read the indentation, widget: python, steps: [], read: ' {4}start\(\)', state: &python "if ready:\n    start()\nstop()"}
  - {goal: Read a line far down, widget: long, steps: [[hover, /editable/], [scroll_to, v35]], read: 'int v35 = \d+;'}
codemirror:
  - {goal: Replace the code, widget: editor, steps: [[type_string, /editable/, *code]], state: *code}
  - {goal: Type an open bracket, widget: editor, steps: [[type_string, /editable/, "call(items["]], state: "call(items["}
  - {goal: Read the indentation, widget: editor, steps: [], read: ' {4}start\(\)', state: *python}
ace:
  - {goal: Replace the code, widget: editor, steps: [[type_string, /editable/, *code]], state: *code}
quill:
  - {goal: Write three lines, widget: text, steps: [[type_string, /editable/, "One\nTwo\nThree"]], state: "One\nTwo\nThree\n"}
  - {goal: Rewrite a text, widget: text, steps: [[type_string, /editable/, "One\nTwo"], [type_string, /editable/, Done]], state: "Done\n"}
  - {goal: Make a heading, widget: format, steps: [[type_string, /editable/, Title], [click, Normal], [click, Heading 2]], state: {header: 2}}
tinymce:
  - {goal: Write three lines, widget: text, steps: [[type_string, /editable/, "One\nTwo\nThree"]], state: [One, Two, Three]}
  - {goal: Centre a line, widget: html, steps: [[type_string, /editable/, Hello], [click, Align center]], state: '<p style="text-align: center;">Hello</p>'}
tiptap:
  - {goal: Write three lines, widget: editor, steps: [[type_string, Draft, "One\nTwo\nThree"]], state: "One\nTwo\nThree"}
  - {goal: Empty the editor, widget: editor, steps: [[type_string, Draft, ""]], state: ""}
sortable:
  - {goal: Move the first row down, widget: reorder, actions: extended, steps: [[drag, Wash, 0, 50]], state: [Dry, Wash, Fold, Iron, Store]}
  - {goal: Move a row by two in an animated list, widget: animated, actions: extended, steps: [[drag, Wash, 0, 80]], state: [Dry, Fold, Wash, Iron, Store]}
  - {goal: Move a row up without drag and drop, widget: fallback, actions: extended, steps: [[drag, Store, 0, -120]], state: [Wash, Store, Dry, Fold, Iron]}
  - {goal: Select a row, widget: choose, steps: [[click, Fold]], state: [Fold]}
nouislider:
  - {goal: Set a value, widget: steps, steps: [[type_string, /role=slider/, "125"]], state: [125]}
  - {goal: Set the upper end of a wide range, widget: wide, steps: [[type_string, /value="9000/, "6543"]], state: [1000, 6543]}
flatpickr:
  - {goal: Pick a day, widget: date, steps: [[click, Arrival], [click, "19"]], state: Tue Mar 19 2024}
  - {goal: Pick a day of next month, widget: date, steps: [[click, Arrival], [click, /next/], [click, "19"]], state: Fri Apr 19 2024}
choices:
  - {goal: Choose Denver, widget: single, steps: [[click, Athens], [click, Denver]], state: Denver}
  - {goal: Search for two cities, widget: multiple, steps: [[type_string, /^<input/, Osak, true], [type_string, /^<input/, Berg, true]], state: [Osaka, Bergen]}
tom-select:
  - {goal: Choose Denver, widget: single, steps: [[click, Athens], [click, Denver]], state: Denver}
select2:
  - {goal: Search for Osaka, widget: single, steps: [[click, Athens], [type_string, /^<input/, Os], [click, Osaka]], state: Osaka}
bootstrap:
  - {goal: Dismiss a modal with no button, widget: modal, steps: [[click, /backdrop/]], state: false}
  - {goal: Choose a size, widget: toggles, steps: [[click, Large]], read: "checked; Large", state: Large}
sweetalert:
  - {goal: Name a folder, widget: prompt, steps: [[type_string, Folder name, Tax], [click, OK]], state: Tax}
imask:
  - {goal: Enter a phone number, widget: phone, steps: [[type_string, Phone, "5551234567"]], state: "5551234567"}
tagify:
  - {goal: Add a tag, widget: tags, steps: [[type_string, /editable/, green, true]], state: [red, blue, green]}
  - {goal: Remove the first tag, widget: tags, steps: [[click, remove tag]], state: [blue]}
xterm:
  - {goal: Run a command, widget: shell, steps: [[type_string, /editable/, "git status -s", true]], state: "git status -s\r"}
  - {goal: Replace what is not yet sent, widget: shell, steps: [[type_string, /editable/, ls], [type_string, /editable/, "echo Zoë 北", true]], state: "ls\x7f\x7fecho Zoë 北\r"}
ionic:
  - {goal: Choose Cairo, widget: select, steps: [[click, City], [click, Cairo], [click, OK]], state: Cairo}
  - {goal: Switch alerts on, widget: toggle, steps: [[click, Alerts]], read: "checked[^>]*Alerts", state: true}
  - {goal: Replace a name, widget: input, steps: [[type_string, Name, Bo]], state: Bo}
tailwind:
  - {goal: Press a button that a row shows on hover, widget: group, steps: [[hover, Draft two], [click, Bin]], state: two}
  - {goal: Follow a link that its neighbour shows, widget: peer, steps: [[hover, Account], [click, Log out]], state: out}
carbon:
  - {goal: Switch alerts on, widget: toggle, steps: [[click, Alerts]], read: "role=switch[^>]*checked", state: true}
  - {goal: Choose Cairo, widget: dropdown, steps: [[click, Choose a city], [click, Cairo]], state: Cairo}
carbon-web:
  - {goal: Switch alerts on, widget: toggle, steps: [[click, Alerts]], read: "role=switch[^>]*checked", state: true}
blueprint:
  - {goal: Search for Osaka, widget: select, steps: [[click, Choose a city], [type_string, /^<input/, Os], [click, Osaka]], state: Osaka}
  - {goal: Switch alerts on, widget: toggle, steps: [[click, Alerts]], read: checked, state: true}
  - {goal: Enter the guests, widget: number, steps: [[type_string, Guests, "14"]], state: 14}
  - {goal: Set the level, widget: slider, steps: [[type_string, /role=slider/, "7"]], state: 7}
  - {goal: Rename in place, widget: title, steps: [[type_string, Old title, New title, true]], state: New title}
  - {goal: Add a tag, widget: tags, steps: [[type_string, Tags, green, true]], state: [red, green]}
  - {goal: Rename a product in its cell, widget: cell, steps: [[type_string, Mug, Cup, true]], state: Cup}
fluent:
  - {goal: Choose Denver, widget: dropdown, steps: [[click, Choose a city], [click, Denver]], state: Denver}
  - {goal: Search for Osaka, widget: combobox, steps: [[type_string, Choose a city, Osa], [click, Osaka]], state: Osaka}
  - {goal: Switch alerts on, widget: toggle, steps: [[click, Alerts]], read: checked, state: true}
  - {goal: Set the volume, widget: slider, steps: [[type_string, Volume, "70"]], state: 70}
  - {goal: Enter the guests, widget: number, steps: [[type_string, Guests, "14", true]], state: "14"}
  - {goal: Give four stars, widget: rating, steps: [[click, 4 stars]], state: 4}
  - {goal: Open a tab, widget: tabs, steps: [[click, Paid]], read: "selected[^>]*Paid", state: Paid}
vuetify:
  - {goal: Choose Denver, widget: select, steps: [[click, City], [click, Denver]], state: Denver}
  - {goal: Replace a choice by searching, widget: search, steps: [[type_string, City, Osa], [click, Osaka]], state: Osaka}
  - {goal: Switch alerts on, widget: toggle, steps: [[click, Alerts]], read: checked, state: true}
  - {goal: Set the volume, widget: slider, steps: [[type_string, /role=slider/, "70"]], state: 70}
  - {goal: Enter a code, widget: code, steps: [[type_string, /^<input/, "4821"]], state: "4821"}
  - {goal: Pick a day, widget: date, steps: [[click, "19"]], state: Tue Mar 19 2024}
  - {goal: Select every row, widget: table, steps: [[click, /type=checkbox/]], state: [1, 2, 3, 4]}
lexical:
  - {goal: Replace a line, widget: editor, steps: [[type_string, Draft, Final words]], state: [Final words]}
  - {goal: Write three lines, widget: editor, steps: [[type_string, Draft, "One\nTwo\nThree"]], state: [One, Two, Three]}
  - {goal: Empty the editor, widget: editor, steps: [[type_string, Draft, ""]], state: [""]}
