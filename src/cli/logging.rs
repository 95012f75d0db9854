//! Logs on standard error.

use tracing_subscriber::EnvFilter;

pub fn init(verbose: u8) {
    let default = ["warn", "warn,webforge=info", "warn,webforge=debug", "info,webforge=trace"]
        [usize::from(verbose.min(3))];
    let filter = EnvFilter::try_from_default_env().unwrap_or_else(|_| EnvFilter::new(default));
    tracing_subscriber::fmt().with_env_filter(filter).with_writer(std::io::stderr).init();
}
