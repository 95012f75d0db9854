//! A provider's fault in any role is never scored against the agent.

use super::*;

/// All but the filter, which fails open.
const NEEDED: [Role; 7] = [
    Role::Planning,
    Role::Act,
    Role::Observation,
    Role::Extraction,
    Role::Feedback,
    Role::Refinement,
    Role::Answer,
];

#[test]
fn an_outage_in_any_role_leaves_the_attempt_unscored() {
    // Each task is named after the role that fails in it, which every prompt shows in the task or the URL.
    let model = FakeModel::start(|request| {
        let (name, text) = (format!("{:?}", role(request)), request.text());
        if text.contains(&format!("<{name}>")) || text.contains(&format!("/{name}/")) {
            return Reply::error(503, "down", "Down.");
        }
        Reply::text(&usual(request))
    });
    for role in NEEDED {
        let (workspace, id) = (workspace(&model), format!("{role:?}"));
        workspace.add_task(&id, "K-1", PAGE);
        workspace.eval(&[]).exits(3);
        assert_eq!(workspace.json(&format!("output/{id}/error.json"))["cause"], "provider");
        assert!(!workspace.exists(&format!("output/{id}/result.json")));
    }
}

#[test]
fn a_refused_key_stops_the_run_even_in_the_filter_or_beside_act() {
    for refused in [Role::Filter, Role::Refinement] {
        let model = FakeModel::start(move |request| match role(request) {
            role if role == refused => Reply::error(401, "invalid_api_key", "This key is revoked."),
            _ => Reply::text(&usual(request)),
        });
        let workspace = workspace(&model);
        workspace.add_task("t", "K-1", PAGE);
        workspace.eval(&[]).exits(1).logs("This key is revoked.");
        assert!(!workspace.exists("output/t/result.json"));
    }
}
