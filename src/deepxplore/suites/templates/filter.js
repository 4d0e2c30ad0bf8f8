const form = document.getElementById("filter");
const groups = [...document.querySelectorAll(".group")];
form.onsubmit = (event) => event.preventDefault();
form.oninput = () => {
  const { seedClass, model, text = "" } = Object.fromEntries(new FormData(form));
  const wanted = text.trim().toLowerCase();
  let shown = 0;
  for (const group of groups) {
    const cards = [...group.querySelectorAll(".card")];
    for (const card of cards) card.hidden = !card.textContent.toLowerCase().includes(wanted);
    group.hidden =
      cards.every((card) => card.hidden) ||
      Boolean(seedClass && group.dataset.class !== seedClass) ||
      Boolean(model && !group.dataset.wrong.split(" ").includes(model));
    if (!group.hidden) group.open = ++shown <= 6;
  }
  form.elements.shown.value = `${shown} of ${groups.length} groups`;
};
