// Mirrors Logistic.predict and Rule.predict. A value is a number or the position of a level; NaN is missing.
"use strict";
(() => {
  const element = (id) => document.getElementById(id);
  const formula = JSON.parse(element("formula").textContent);
  const form = element("calculator");
  const places = new Map(formula.inputs.map((input, place) => [input.name, place]));
  const fields = formula.inputs.map((_, place) => element(`input-${place}`));
  const read = (field) => (field.value === "" ? NaN : Number(field.value));
  const rounded = (value) => String(Number(value.toPrecision(4)));

  function logOdds(values) {
    return formula.terms.reduce((total, term) => {
      const place = places.get(term.variable);
      const input = formula.inputs[place];
      const value = Number.isNaN(values[place]) ? (input.fill ?? 0) : values[place];
      return total + term.coefficient * (term.level === null ? value : input.levels[value] === term.level);
    }, formula.intercept);
  }

  function holds(condition, values) {
    const place = places.get(condition.variable);
    const value = values[place];
    if (Number.isNaN(value)) return condition.missing;
    return (
      condition.levels.includes(formula.inputs[place].levels[value]) ||
      condition.ranges.some(([low, high]) => value >= (low ?? -Infinity) && value < (high ?? Infinity))
    );
  }

  function unusual(place, value) {
    const { name, low, high } = formula.inputs[place];
    const outside = low !== null && (value < low || value > high);
    return outside ? `${name} is outside the cohort's usual range, ${rounded(low)} to ${rounded(high)}.` : "";
  }

  function show(id, value, text, notes) {
    element(id).dataset.value = value;
    element(id).textContent = Number.isFinite(value) ? text(value) : "–";
    element(`${id}-note`).textContent = notes.filter(Boolean).join(" ");
  }

  function asRisk(risk) {
    if (risk < 0.0005 || risk > 0.9995) return risk < 0.5 ? "under 0.1%" : "over 99.9%";
    return `${(100 * risk).toFixed(1)}%`;
  }

  function predict(values) {
    const text = form.dataset.outcome === "binary" ? asRisk : rounded;
    const notes = values.map((value, place) => unusual(place, value));
    if (formula.form === "logistic") return show("prediction", 1 / (1 + Math.exp(-logOdds(values))), text, notes);
    const met = formula.alternatives.some((all) => all.every((condition) => holds(condition, values)));
    show("prediction", met ? formula.if_true : formula.if_false, text, [`The rule is ${met}.`, ...notes]);
  }

  function solve(values) {
    const place = Number(element("solve-for").value);
    const risk = read(element("target")) / 100;
    if (!(risk > 0 && risk < 1)) return show("constraint", NaN, null, ["Enter a risk between 0 and 100%."]);
    const slope = formula.terms.find((term) => places.get(term.variable) === place).coefficient;
    const atZero = logOdds(values.map((value, other) => (other === place ? 0 : value)));
    const value = (Math.log(risk / (1 - risk)) - atZero) / slope;
    show("constraint", value, rounded, [`Risk is lower ${slope > 0 ? "below" : "above"} it.`, unusual(place, value)]);
  }

  function update() {
    // A number field reads as blank when it holds something else, which must not pass for a missing value.
    const wrong = fields.findIndex((field) => field.validity.badInput);
    for (const [id, answer] of [["prediction", predict], ["constraint", solve]]) {
      if (!element(id)) continue;
      if (wrong < 0) answer(fields.map(read));
      else show(id, NaN, null, [`${formula.inputs[wrong].name} is not a number.`]);
    }
  }

  form.addEventListener("input", update);
  form.addEventListener("submit", (event) => event.preventDefault());
  update();
})();
