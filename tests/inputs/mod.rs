//! Task files, configs and sites as users hand them in, and the commands that help with them.

mod files;
mod serve;
mod setup;
