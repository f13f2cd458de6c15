// The method's walk-through, one step at a time. Without this script it is a list beside the whole drawing.

export function enhanceWalk(walk) {
  if (!walk) return;
  const steps = [...walk.querySelector("ol").children];
  const [back, next] = walk.querySelectorAll("button");
  let current = 0;

  function go(to) {
    current = Math.max(0, Math.min(to, steps.length - 1));
    for (const [n, step] of steps.entries()) step.hidden = n !== current;
    for (const part of walk.querySelectorAll("[data-steps]"))
      part.classList.toggle("off", !part.dataset.steps.includes(current + 1));
    // A button that is really disabled would drop the keyboard's focus.
    back.ariaDisabled = current === 0;
    next.ariaDisabled = current === steps.length - 1;
    walk.querySelector("output").value = `Step ${current + 1} of ${steps.length}`;
  }

  back.addEventListener("click", () => go(current - 1));
  next.addEventListener("click", () => go(current + 1));
  walk.addEventListener("keydown", (event) => {
    const to = { ArrowLeft: current - 1, ArrowRight: current + 1, Home: 0, End: steps.length }[event.key];
    if (to === undefined || event.altKey || event.metaKey) return;
    event.preventDefault();
    go(to);
  });
  walk.classList.add("stepping");
  walk.querySelector(".controls").hidden = false;
  go(0);
}
