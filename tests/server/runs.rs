//! The run that a server leaves: carrying it on, and keeping it one measurement.

use nix::sys::signal::Signal;

use super::clients::{ENV, Server, assert_says};
use super::{CODE, statuses, workspace};

#[test]
fn a_later_server_adds_to_the_run_and_replaces_nothing() {
    let workspace = workspace();
    let server = Server::start(&workspace, &[]);
    let mut trainer = server.trainer();
    for answer in [CODE, "No idea"] {
        trainer.reset("shop");
        trainer.answer(answer);
    }
    trainer.reset("shop");
    server.running.signal(Signal::SIGKILL);
    server.running.finish();
    std::fs::remove_dir_all(workspace.path("output/shop/attempt-2")).unwrap();

    let with_other_limit = [&ENV[..], &["--port", "0", "--set", "agent.max_steps=9"]].concat();
    workspace.run(&with_other_limit).exits(2).logs("agent.max_steps was 50");
    workspace.write("agent.sh", "");
    workspace
        .eval(&["--agent", "command", "--set", "agent.command=[sh, agent.sh]"])
        .exits(2)
        .logs("agent.type was");
    workspace.eval(&["--set", "agent.type=client"]).exits(2).logs("is for `webforge env`");

    let (server, beside) = (Server::start(&workspace, &[]), Server::start(&workspace, &[]));
    let (mut trainer, mut other) = (server.trainer(), beside.trainer());
    assert_eq!(trainer.reset("shop")["observation"]["seed"], 3);
    assert_eq!(other.reset("shop")["observation"]["seed"], 4);
    trainer.answer(CODE);
    other.answer(CODE);
    beside.stop();
    assert_eq!(
        statuses(&workspace),
        "shop 1 correct, shop 2 wrong, shop 3 missing, shop 4 correct, shop 5 correct, switch 1 missing"
    );

    workspace.add_page("shop", "index.html", "Another shop");
    assert_says(&trainer.reset("shop")["message"], "stops");
    server.running.finish().exits(1).logs("has changed during the run");
}
