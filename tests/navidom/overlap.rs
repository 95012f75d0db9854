//! The roles work side by side. The fake model holds one reply back until another role has called, so an agent
//! that took them in turn would never end.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex};

use axum::body::Body;
use futures::channel::mpsc;

use super::*;
use crate::support::PATIENCE;

/// The roles that have called so far.
#[derive(Clone, Default)]
struct Calls(Arc<(Mutex<Vec<Role>>, Condvar)>);

impl Calls {
    fn add(&self, role: Role) {
        self.0.0.lock().unwrap().push(role);
        self.0.1.notify_all();
    }

    fn wait_for(&self, roles: &[Role]) {
        let some_are_missing = |calls: &mut Vec<Role>| !roles.iter().all(|role| calls.contains(role));
        let waited =
            self.0.1.wait_timeout_while(self.0.0.lock().unwrap(), PATIENCE, some_are_missing).unwrap().1;
        assert!(!waited.timed_out(), "{roles:?} never called");
    }
}

fn chunk(text: &str, finish_reason: Option<&str>) -> String {
    let choice = json!({"index": 0, "delta": {"content": text}, "finish_reason": finish_reason});
    format!("data: {}\n\n", json!({"choices": [choice]}))
}

/// Streams `head` at once, and `tail` when `roles` have called. With no tail, the stream breaks off there.
fn stream(head: &str, calls: &Calls, roles: &'static [Role], tail: Option<&'static str>) -> Reply {
    let (send, body) = mpsc::unbounded::<std::io::Result<String>>();
    send.unbounded_send(Ok(chunk(head, None))).unwrap();
    let calls = calls.clone();
    std::thread::spawn(move || {
        calls.wait_for(roles);
        let end = tail.map(|tail| chunk(tail, Some("stop")) + "data: [DONE]\n\n");
        send.unbounded_send(end.ok_or(std::io::ErrorKind::ConnectionReset.into())).unwrap();
    });
    Reply::raw(200, "text/event-stream", Body::from_stream(body))
}

#[test]
fn extraction_and_refinement_start_while_planning_streams_and_run_beside_act() {
    let calls = Calls::default();
    let model = FakeModel::start(move |request| {
        calls.add(role(request));
        match role(request) {
            Role::Planning if section(request, "Last step").is_empty() => {
                assert_eq!(request.body["stream"], true);
                let head = format!("Progress:{SIX_NOTES}\nData: yes, the links\n");
                let tail = "Status: ongoing\nGoal: Show it.";
                return stream(&head, &calls, &[Role::Extraction, Role::Refinement], Some(tail));
            }
            Role::Extraction | Role::Refinement => calls.wait_for(&[Role::Act]),
            _ => {}
        }
        Reply::text(&usual(request))
    });
    let workspace = workspace(&model);
    workspace.add_task("t", "", PAGE);
    workspace.eval(&[]).exits(0);
    assert_eq!(workspace.result("t")["answer"], "K-1");

    // A question is traced when it is asked, and a model call when it has ended.
    let trace = workspace.trace("t");
    let at = |kind: &str, role: &str| {
        trace.iter().position(|event| event["type"] == kind && event["role"] == role).unwrap()
    };
    for role in ["extraction", "refinement"] {
        assert!(at("message", role) < at("model_call", "planning"), "{role} began late");
        assert!(at("message", "act") < at("model_call", role), "{role} held up act");
    }
}

#[test]
fn what_a_broken_stream_said_does_not_stay_in_the_notes() {
    let (calls, broke) = (Calls::default(), AtomicBool::new(false));
    let model = FakeModel::start(move |request| {
        calls.add(role(request));
        Reply::text(&match role(request) {
            Role::Planning if !broke.swap(true, Ordering::SeqCst) => {
                return stream("Progress: stale\nData: yes, stale\n", &calls, &[Role::Extraction], None);
            }
            Role::Planning => plan("fresh", "yes, the links", "finished", "done"),
            Role::Extraction => format!("- found {}", section(request, "Wanted")),
            _ => usual(request),
        })
    });
    let workspace = workspace(&model);
    workspace.add_task("t", "", PAGE);
    workspace.eval(&[]).exits(0);
    assert_eq!(section(&asked(&model, Role::Answer)[0], "Notes"), "- fresh\n- found the links");
}
