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

fn with_fault(failing: Role, fault: fn() -> Reply) -> (FakeModel, Workspace) {
    let model =
        FakeModel::start(
            move |request| if role(request) == failing { fault() } else { Reply::text(&usual(request)) },
        );
    let workspace = workspace(&model);
    workspace.add_task("t", "K-1", PAGE);
    (model, workspace)
}

#[test]
fn an_outage_in_any_role_leaves_the_attempt_unscored() {
    for failing in NEEDED {
        let (_model, workspace) = with_fault(failing, || Reply::error(503, "down", "Down."));
        workspace.eval(&[]).exits(3);
        assert_eq!(workspace.json("output/t/error.json")["cause"], "provider", "{failing:?}");
        assert!(!workspace.exists("output/t/result.json"));
    }
}

#[test]
fn a_refused_key_stops_the_run_even_in_the_filter_or_beside_act() {
    for refused in [Role::Filter, Role::Refinement] {
        let (_model, workspace) =
            with_fault(refused, || Reply::error(401, "invalid_api_key", "This key is revoked."));
        workspace.eval(&[]).exits(1).logs("This key is revoked.");
        assert!(!workspace.exists("output/t/result.json"));
    }
}
