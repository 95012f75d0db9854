//! The places where a site's own scripts run: each frame's main world, and each worker. Each keeps its own timers.

use std::sync::Arc;
use std::time::Duration;

use chromiumoxide::cdp::js_protocol::debugger::{
    DisableParams, EnableParams, SetInstrumentationBreakpointInstrumentation as Instrumentation,
    SetInstrumentationBreakpointParams,
};
use chromiumoxide::cdp::js_protocol::runtime::EvaluateParams;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::tabs::hold_new;
use super::{BrowserContext, ContextState};
use crate::browser::cdp::{Cdp, CdpEvent};
use crate::browser::error::{SessionError, SessionResult};
use crate::browser::world::evaluate;

#[derive(Clone)]
pub struct Realm {
    pub session: Cdp,
    /// Its unique id. A worker's session has only the one.
    pub context: Option<String>,
}

impl Realm {
    pub fn is_worker(&self) -> bool {
        self.context.is_none()
    }
}

impl PartialEq for Realm {
    fn eq(&self, other: &Self) -> bool {
        self.session.session() == other.session.session() && self.context == other.context
    }
}

impl BrowserContext {
    /// Calls a function of `hooks/control.js`. The call leaves at once. `None` where the hooks have not run.
    pub fn control<T: DeserializeOwned>(
        &self,
        realm: &Realm,
        function: &str,
        argument: Value,
    ) -> impl Future<Output = SessionResult<Option<T>>> + use<T> {
        let control = &self.scripts.control;
        let call = format!("typeof {control} === 'object' ? {control}.{function}({argument}) : null");
        let params = EvaluateParams {
            unique_context_id: realm.context.clone(),
            return_by_value: Some(true),
            ..EvaluateParams::new(call)
        };
        let reply = evaluate(&realm.session, params);
        async move {
            serde_json::from_value(reply.await?.value.unwrap_or_default()).map_err(|error| {
                SessionError::Unexpected(format!("unreadable answer from the clock: {error}"))
            })
        }
    }

    /// While a worker is held it still lacks its timers and its address, so the hooks wait for its first script.
    pub(super) fn catch_worker(&self, state: &mut ContextState, session: &Cdp, url: &str) {
        session.post(hold_new(&["worker"]));
        session.post(EnableParams::default());
        session.post(SetInstrumentationBreakpointParams::new(Instrumentation::BeforeScriptExecution));
        // Its port, or all of a blob's address, is another in each run.
        let script = url.rsplit('/').next().filter(|_| url.starts_with("http")).unwrap_or_default();
        let name = format!("{script} {}", state.loads.next(script));
        state.caught_workers.insert(session.session().unwrap_or_default().into(), name);
    }

    pub(super) fn on_worker_paused(&self, state: &mut ContextState, event: &CdpEvent<'_>) -> Option<()> {
        let name = state.caught_workers.remove(event.session?)?;
        let session = self.browser.for_session(event.session?);
        session.post(EvaluateParams::new(
            self.scripts.worker_hooks(&name) + &self.start_call(state.shared_time.time),
        ));
        session.post(DisableParams::default());
        state.realms.push(Realm { session, context: None });
        Some(())
    }

    /// A worker may compute for as long as it likes. Its clock catches up once it answers again.
    pub fn leave_out_while_busy(self: &Arc<Self>, worker: Realm) {
        self.state().realms.retain(|realm| *realm != worker);
        let (context, answered) =
            (Arc::downgrade(self), worker.session.call_within(Duration::MAX, EvaluateParams::new("0")));
        tokio::spawn(async move {
            if let (Ok(_), Some(context)) = (answered.await, context.upgrade()) {
                context.state().realms.push(worker);
            }
        });
    }

    /// Follows the events that tell of a frame's worlds.
    pub(super) fn follow_realms(&self, state: &mut ContextState, event: &CdpEvent<'_>) -> Option<()> {
        let session = event.session.filter(|_| self.scripts.clock.can_stand())?;
        match event.method {
            "Runtime.executionContextCreated" => {
                let created: Value = event.parse()?;
                let id = created["context"]["uniqueId"].as_str();
                let context = Some(id.filter(|_| created["context"]["auxData"]["isDefault"] == true)?.into());
                let realm = Realm { session: self.browser.for_session(session), context };
                self.tell_of_holds(&state.shared_time, &realm);
                state.realms.push(realm);
            }
            "Runtime.executionContextDestroyed" => {
                let id = event.parse::<Value>()?["executionContextUniqueId"].as_str()?.to_owned();
                state.realms.retain(|realm| realm.context.as_ref() != Some(&id));
            }
            "Runtime.executionContextsCleared" => state.forget_realms(session),
            _ => {}
        }
        Some(())
    }
}

impl ContextState {
    pub(super) fn forget_realms(&mut self, session: &str) {
        self.realms.retain(|realm| realm.session.session() != Some(session));
        self.caught_workers.remove(session);
    }
}
