// Uploads. No file of this machine is ever handed to a page: each is made up here, from its name.

const PICTURE_SIZE = { width: 800, height: 600 };

/** By a name's ending: the media type, and what makes a valid file of it. @type {Record<string, [string, (name: string, type: string) => BlobPart]>} */
const FILE_KINDS = {
  png: ["image/png", madeUpPicture],
  jpg: ["image/jpeg", madeUpPicture],
  jpeg: ["image/jpeg", madeUpPicture],
  webp: ["image/webp", madeUpPicture],
  // One grey pixel, on a screen of the same size.
  gif: ["image/gif", () => bytesOf("GIF89a\x01\0\x01\0\x80\0\0\x88\x88\x88\0\0\0,\0\0\0\0\x01\0\x01\0\0\x02\x02\x44\x01\0;")],
  svg: ["image/svg+xml", () => '<svg xmlns="http://www.w3.org/2000/svg" width="800" height="600"><circle cx="400" cy="300" r="200"/></svg>'],
  pdf: ["application/pdf", madeUpPdf],
  json: ["application/json", (name) => JSON.stringify({ name })],
  csv: ["text/csv", () => "name,value\nsample,1\n"],
  zip: ["application/zip", () => bytesOf("PK\x05\x06".padEnd(22, "\0"))],
  txt: ["text/plain", (name) => name],
  doc: ["application/msword", (name) => name],
  docx: ["application/vnd.openxmlformats-officedocument.wordprocessingml.document", (name) => name],
  xlsx: ["application/vnd.openxmlformats-officedocument.spreadsheetml.sheet", (name) => name],
  pptx: ["application/vnd.openxmlformats-officedocument.presentationml.presentation", (name) => name],
  mp3: ["audio/mpeg", (name) => name],
  mp4: ["video/mp4", (name) => name],
};

const OTHER_ENDINGS = /\.(md|xml|html|ya?ml|log|rtf|od[tsp]|xls|ppt|tsv|ics|vcf|bmp|tiff?|heic|mov|wav|gz)$/i;

/** @param {string} binary */
const bytesOf = (binary) => Uint8Array.from(binary, (it) => it.charCodeAt(0));

/** @type {(name: string, type: string) => BlobPart} */
function madeUpPicture(name, type) {
  const canvas = Object.assign(document.createElement("canvas"), PICTURE_SIZE);
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.fillStyle = "#9bc";
  pen.fillRect(0, 0, canvas.width, canvas.height);
  Object.assign(pen, { fillStyle: "#123", font: "48px sans-serif", textAlign: "center" });
  pen.fillText(name, canvas.width / 2, canvas.height / 2, canvas.width);
  return bytesOf(atob(canvas.toDataURL(type).split(",")[1]));
}

/** One page that shows the name. @param {string} name */
function madeUpPdf(name) {
  const drawn = `BT /F 24 Tf 72 720 Td (${name.replace(/[^\w .-]/g, "_")}) Tj ET`;
  const objects = [
    "<</Type/Catalog/Pages 2 0 R>>",
    "<</Type/Pages/Kids[3 0 R]/Count 1>>",
    "<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents 4 0 R/Resources<</Font<</F 5 0 R>>>>>>",
    `<</Length ${drawn.length}>>\nstream\n${drawn}\nendstream`,
    "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
  ];
  let [body, table] = ["%PDF-1.4\n", `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`];
  objects.forEach((object, at) => {
    table += `${`${body.length}`.padStart(10, "0")} 00000 n \n`;
    body += `${at + 1} 0 obj\n${object}\nendobj\n`;
  });
  return `${body}${table}trailer\n<</Size ${objects.length + 1}/Root 1 0 R>>\nstartxref\n${body.length}\n%%EOF\n`;
}

/** Several are written with commas between. @param {string} text */
const fileNamesIn = (text) => text.split(/(?<=\.\w+)\s*[,\n]/).map((path) => path.trim().split(/[/\\]/).pop() ?? "").filter(Boolean);

/** @param {string} name */
function fileKindOf(name) {
  const ending = /\.(\w+)$/.exec(name.toLowerCase())?.[1] ?? "";
  return Object.hasOwn(FILE_KINDS, ending) ? FILE_KINDS[ending] : undefined;
}

/** Only a known ending counts, for "john.smith" must not press a button. @param {string} text */
const namesFiles = (text) => !text.includes("://") && fileNamesIn(text).some((name) => fileKindOf(name) ?? OTHER_ENDINGS.test(name));

/** @param {string} text */
function madeUpFiles(text) {
  const transfer = new DataTransfer();
  for (const name of fileNamesIn(text)) {
    const [type, make] = fileKindOf(name) ?? FILE_KINDS.txt;
    transfer.items.add(new File([make(name, type)], name, { type }));
  }
  return transfer;
}

/** Gives the names of the files. @type {(id: number, text: string) => string[]} */
function attach(id, text) {
  const field = /** @type {HTMLInputElement} */ (chooserField?.id === id ? chooserField.element : fieldById(id));
  const { files } = madeUpFiles(text);
  const names = [...files].map((it) => it.name);
  if (names.length > 1 && !field.multiple) throw new Refusal("it takes one file. Give one name.");
  const kinds = field.accept.toLowerCase().split(",").map((it) => it.trim()).filter(Boolean);
  const fits = (/** @type {File} */ { name, type }) =>
    kinds.some((kind) => kind === "*" || kind === "*/*" || name.toLowerCase().endsWith(kind) || type.startsWith(kind.replace("*", "")));
  const misfit = kinds.length && [...files].find((file) => fileKindOf(file.name) && !fits(file));
  if (misfit) throw new Refusal(`it takes only ${kinds.join(", ")}, and not ${quote(misfit.name)}. Give another name.`);
  field.files = files;
  announceChange(field);
  return names;
}

/** The field that opened a file chooser, which often is not in the document. @type {{id: number, element: Element} | undefined} */
let chooserField;

/** @param {Element} element */
const adoptChooserField = (element) => (chooserField = { id: idOf(element), element }).id;

/** Drops the files on the element, if it takes drops, and gives their names. @type {(id: number, text: string) => string[] | null} */
function dropFiles(id, text) {
  const zone = elementById(id);
  if (!lineage(zone).take(3).some((it) => listenedUses(it).includes("drop"))) return null;
  const dataTransfer = madeUpFiles(text);
  for (const type of ["dragenter", "dragover", "drop"]) {
    zone.dispatchEvent(new DragEvent(type, { dataTransfer, bubbles: true, cancelable: true, composed: true }));
  }
  return fileNamesIn(text);
}
