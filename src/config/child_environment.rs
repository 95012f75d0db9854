//! The environment variables that Chromium and a task's commands get: those that they need to start, and no key.

use std::ffi::OsString;

const FOR_ALL: &str = "DYLD_LIBRARY_PATH HOME LANG LANGUAGE LC_* LD_LIBRARY_PATH LOGNAME NIX_LD NIX_LD_LIBRARY_PATH \
    PATH SSL_CERT_DIR SSL_CERT_FILE TMPDIR USER XDG_*";
const FOR_DRAWING: &str =
    "CHROME_DEVEL_SANDBOX DBUS_SESSION_BUS_ADDRESS DISPLAY FONTCONFIG_* WAYLAND_DISPLAY XAUTHORITY";
const FOR_INTERPRETERS: &str = "CONDA_PREFIX JAVA_HOME NODE_PATH PYENV_ROOT PYENV_VERSION PYTHONHOME PYTHONPATH PYTHONUSERBASE TZ VIRTUAL_ENV";

pub fn variables_for_browser() -> impl Iterator<Item = (OsString, OsString)> {
    variables(FOR_DRAWING)
}

pub fn variables_for_task_code() -> impl Iterator<Item = (OsString, OsString)> {
    variables(FOR_INTERPRETERS)
}

fn variables(further: &'static str) -> impl Iterator<Item = (OsString, OsString)> {
    let is_needed = move |name: &str| is_listed(name, FOR_ALL) || is_listed(name, further);
    std::env::vars_os().filter(move |(name, _)| name.to_str().is_some_and(is_needed))
}

/// Spaces part the `names`. One that ends in `*` stands for all that begin so.
pub(super) fn is_listed(name: &str, names: &str) -> bool {
    names.split(' ').any(|it| it.strip_suffix('*').map_or(it == name, |prefix| name.starts_with(prefix)))
}
