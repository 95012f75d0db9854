//! Who may reach the server, and what its episodes may reach.

use serde_json::json;

use super::clients::{ENV, Server, assert_says};
use super::workspace;
use crate::support::Running;

#[test]
fn foreign_hosts_and_origins_are_refused_on_every_route() {
    let workspace = workspace();
    let server = Server::start(&workspace, &["--no-store"]);
    let own = format!("Origin: http://localhost:{}", server.port);
    assert_eq!(server.http("GET /health", &[&own], "").0, 200);
    assert_eq!(server.http("GET /health", &["Host: localhost:9"], "").0, 200);
    let foreign = [
        "Host: shop.example",
        "Host: localhost.shop.example",
        "Origin: https://shop.example",
        "Origin: http://localhost:9",
        "Origin: null",
    ];
    for (request, header) in
        ["GET /ws", "POST /mcp", "GET /metadata"].iter().flat_map(|it| foreign.map(|by| (it, by)))
    {
        assert_eq!(server.http(request, &[header], "").0, 403, "{request} with {header}");
    }

    let mut trainer = server.trainer();
    trainer.reset("shop");
    let url = format!("http://127.0.0.1:{}/metadata", server.port);
    assert_eq!(trainer.step(json!({"action": "go_to_url", "url": url}))["observation"]["ok"], false);
    server.stop();
}

#[test]
fn another_address_needs_a_token_which_every_request_must_show() {
    let workspace = workspace();
    let mut command =
        workspace.command(&[&ENV[..], &["--port", "0", "--host", "0.0.0.0", "--no-store"]].concat());
    command.env("WEBFORGE_ENV_TOKEN", " ");
    Running::start(command).finish().exits(2).logs("WEBFORGE_ENV_TOKEN");

    let mut command = workspace.command(&[&ENV[..], &["--port", "0", "--no-store"]].concat());
    command.env("WEBFORGE_ENV_TOKEN", "sesame");
    let server = Server::of(Running::start(command));
    for (header, status) in [
        ("Accept: */*", 401),
        ("Authorization: Bearer sesam", 401),
        ("Authorization: Bearer sesame", 200),
        ("Authorization: Basic eDpzZXNhbWU=", 200),
    ] {
        assert_eq!(server.http("GET /metadata", &[header], "").0, status, "{header}");
    }
    assert_eq!(server.http("GET /ws", &[], "").0, 401);
    assert_says(&json!(server.http("POST /mcp", &[], "{}").2), "Bearer");
    server.stop();
}
