//! The pages by which OpenEnv's tools learn what a server is.

use axum::routing::get;
use axum::{Json, Router};
use schemars::schema_for;
use serde_json::{Map, Value, json};

use super::lobby::Lobby;
use super::openenv::{OpenEnvObservation, OpenEnvState};
use crate::remote::RemoteTools;
use crate::store::RELEASE;

const DESCRIPTION: &str = "Browser tasks as episodes: OpenEnv at /ws, and MCP at /mcp";

pub fn routes(lobby: &Lobby) -> Router {
    let metadata = json!({"name": "webforge", "description": DESCRIPTION, "version": RELEASE, "task_ids": lobby.task_ids()});
    let schemas = json!({
        "action": action_schema(&lobby.tools),
        "observation": schema_for!(OpenEnvObservation),
        "state": schema_for!(OpenEnvState),
    });
    let pages = [
        ("/health", "Whether the server is up", json!({"status": "healthy"})),
        ("/metadata", "Its name, its version and the ids of its tasks", metadata),
        ("/schema", "The schemas of an action, an observation and the state", schemas),
    ];
    let operation = |summary: &str| json!({"responses": {"200": {"description": summary}}});
    let mut paths: Map<String, Value> =
        pages.iter().map(|&(path, summary, _)| (path.into(), json!({"get": operation(summary)}))).collect();
    paths.insert("/mcp".into(), json!({"post": operation("The answer to an MCP request")}));
    let info = json!({"title": "webforge", "description": DESCRIPTION, "version": RELEASE});
    let openapi = ("/openapi.json", "", json!({"openapi": "3.1.0", "info": info, "paths": paths}));
    let pages = pages.into_iter().chain([openapi]);
    pages.fold(Router::new(), |routes, (path, _, page)| routes.route(path, get(Json(page))))
}

/// The arguments of `browser_use`, with `terminate` as one more action.
fn action_schema(tools: &RemoteTools) -> Value {
    let [browser_use, terminate] = tools.specs();
    let mut schema = browser_use.parameters.clone();
    let ending = format!("{}(answer, success): {}", terminate.name, terminate.description);
    schema["description"] = format!("{}\n{ending}", browser_use.description).into();
    for (name, property) in terminate.parameters["properties"].as_object().into_iter().flatten() {
        schema["properties"][name] = property.clone();
    }
    let actions = schema["properties"]["action"]["enum"].as_array_mut();
    actions.into_iter().for_each(|actions| actions.push(terminate.name.clone().into()));
    schema
}
