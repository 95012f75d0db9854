// A window that nobody sees is one pixel large (see `surface.rs`), which a page must not notice.

if (CAN_STAND) {
  for (const [name, side] of /** @type {const} */ ([["outerWidth", "width"], ["outerHeight", "height"]])) {
    interceptAccessor(window, name, { get: (native, self) => max(apply(native, self, []), SETTINGS.viewport[side]) });
  }
}
