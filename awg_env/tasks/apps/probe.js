// What `awg doctor app` reads of a page. Given a form's number, it also fills that and sends it.
({ number, marker, leaving }) => {
  const stays = (address) => !new RegExp(leaving, "i").test(address ?? "");
  const forms = [...document.forms].filter(
    (form) => stays(form.getAttribute("action")) && !form.querySelector("[type=password]"),
  );
  if (number in forms) {
    const fields = [...forms[number].querySelectorAll("input, textarea")].filter(
      (field) => ["text", "textarea", "email"].includes(field.type) && !field.readOnly,
    );
    // An optional field may want a date or a number, and would have the form refused.
    for (const field of fields.filter((each, place) => !place || (each.required && !each.value))) {
      field.value = field.type === "email" ? `${marker}@example.org` : marker;
      field.dispatchEvent(new Event("input", { bubbles: true }));
    }
    const buttons = forms[number].querySelectorAll("[type=submit], button:not([type])");
    const sends = (button) => !/preview|cancel/i.test(button.value + button.textContent);
    const button = [...buttons].find(sends);
    setTimeout(() => button?.click());
  }
  const values = [...document.querySelectorAll("[type=text], textarea")].map((each) => each.value);
  return {
    text: [document.body?.innerText ?? "", ...values].join("\n"),
    links: [...document.links].map((link) => link.href.split("#")[0]).filter(stays),
    forms: forms.length,
  };
};
