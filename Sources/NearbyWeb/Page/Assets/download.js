// The listing works without this script, which only adds the Copy button, counts what is chosen
// and tidies up previews.

const copy = document.getElementById("copy");
copy?.addEventListener("click", () => {
  getSelection().selectAllChildren(document.getElementById("message"));
  // navigator.clipboard exists only under HTTPS.
  copy.textContent = document.execCommand("copy") ? "Copied" : "Selected; now copy it";
});

const form = document.querySelector("form");
for (const type of ["change", "pageshow"]) {
  addEventListener(type, () => {
    const count = form?.querySelectorAll(":checked").length;
    if (count) form.querySelector("#chosen span").textContent = `Download ${count} as ZIP`;
  });
}

// An image that has no thumbnail gives way to the icon behind it.
for (const image of document.querySelectorAll(".thumb img")) {
  image.addEventListener("error", () => image.remove());
  if (image.complete && image.currentSrc && !image.naturalWidth) image.remove();
}
