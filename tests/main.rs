//! Black-box tests of the binary, with real Chromium, in one executable so that they link once.

mod agents;
mod browser;
mod demo;
mod eval;
mod inputs;
mod judge;
mod providers;
mod support;
