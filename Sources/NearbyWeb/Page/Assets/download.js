// The listing works without this script, which only adds the Copy button and tidies up previews.

const copy = document.getElementById("copy");
copy?.addEventListener("click", () => {
  getSelection().selectAllChildren(document.getElementById("message"));
  // navigator.clipboard exists only under HTTPS.
  copy.textContent = document.execCommand("copy") ? "Copied" : "Selected; now copy it";
});

// An image that this browser cannot show gives way to the icon behind it.
for (const image of document.querySelectorAll(".thumb img")) {
  image.addEventListener("error", () => image.remove());
  if (image.complete && image.currentSrc && !image.naturalWidth) image.remove();
}
