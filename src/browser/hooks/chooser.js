// The newer way to ask for a file cannot be answered from outside, so it is made to go through a file field.

const { createElement: nativeCreate } = Document.prototype;

intercept(window, "showOpenFilePicker", (_native, _self, args) => new Promise((resolve) => {
  /** @type {any} */
  const field = apply(nativeCreate, document, ["input"]);
  field.type = "file";
  field.multiple = !!args[0]?.multiple;
  listen(field, "change", () => {
    const handles = [];
    for (let i = 0; i < field.files.length; i++) {
      const file = field.files[i];
      handles[i] = { kind: "file", name: file.name, getFile: async () => file };
    }
    resolve(handles);
  });
  field.click();
}));
