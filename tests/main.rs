//! Black-box tests of the binary, with real Chromium, in one executable so that they link once.

mod agents;
mod browser;
mod clock;
mod command;
mod computer;
mod corrections;
mod demo;
mod eval;
mod fetch;
mod forge;
mod help;
mod inputs;
mod judge;
mod layers;
mod live;
mod navidom;
mod providers;
mod replay;
mod report;
mod run;
mod safety;
mod snapshots;
mod state;
mod support;
mod validate;
mod webvoyager;
