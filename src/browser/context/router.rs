//! Hands each of the browser's events to the context that it concerns.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use chromiumoxide::cdp::browser_protocol::target::DetachFromTargetParams;
use chromiumoxide::cdp::js_protocol::runtime::RunIfWaitingForDebuggerParams;
use parking_lot::Mutex;
use tokio::io::{AsyncRead, AsyncWrite};

use super::BrowserContext;
use super::tabs::{TargetAttached, TargetDetached, hold_new};
use crate::browser::cdp::{Cdp, CdpEvent};
use crate::browser::error::SessionError;

#[derive(Default)]
pub struct EventRouter(Mutex<Routes>);

#[derive(Default)]
struct Routes {
    contexts: Vec<Weak<BrowserContext>>,
    by_session: HashMap<String, Weak<BrowserContext>>,
}

impl EventRouter {
    /// Connects to a browser, whose events then go to the router.
    pub fn listen(
        commands: impl AsyncWrite + Send + Unpin + 'static,
        replies: impl AsyncRead + Send + Unpin + 'static,
    ) -> (Cdp, Arc<Self>) {
        let router = Arc::new(Self::default());
        let listener = Arc::clone(&router);
        let cdp = Cdp::connect(commands, replies, move |cdp, event| listener.route(cdp, event));
        // So that no pop-up escapes the network policy, and no worker tells of a headless browser.
        cdp.post(hold_new(&["page", "service_worker", "shared_worker"]));
        (cdp, router)
    }

    pub fn add(&self, context: &Arc<BrowserContext>) {
        let contexts = &mut self.0.lock().contexts;
        contexts.retain(|context| context.strong_count() > 0);
        contexts.push(Arc::downgrade(context));
    }

    fn route(&self, browser: &Cdp, event: &CdpEvent<'_>) {
        let routes = &mut *self.0.lock();
        let concerned = match (event.method, event.session) {
            ("Target.attachedToTarget", _) => routes.attach(browser, event).into_iter().collect(),
            ("Target.detachedFromTarget", _) => routes.detach(browser, event).into_iter().collect(),
            (_, Some(session)) => routes.by_session.get(session).cloned().into_iter().collect(),
            _ => routes.contexts.clone(),
        };
        for context in concerned.iter().filter_map(Weak::upgrade) {
            context.handle(event);
        }
    }
}

impl Routes {
    fn attach(&mut self, browser: &Cdp, event: &CdpEvent<'_>) -> Option<Weak<BrowserContext>> {
        let TargetAttached { session_id, target_info } = event.parse()?;
        let owns = |context: &Arc<BrowserContext>| {
            context.id.is_none() || context.id == target_info.browser_context_id
        };
        let Some(owner) = self.contexts.iter().filter_map(Weak::upgrade).find(owns) else {
            browser.for_session(&session_id).post(RunIfWaitingForDebuggerParams::default());
            // It is someone else's, in a browser that we share.
            browser.post(DetachFromTargetParams { session_id: Some(session_id.into()) });
            return None;
        };
        self.by_session.insert(session_id, Arc::downgrade(&owner));
        Some(Arc::downgrade(&owner))
    }

    fn detach(&mut self, browser: &Cdp, event: &CdpEvent<'_>) -> Option<Weak<BrowserContext>> {
        let TargetDetached { session_id } = event.parse()?;
        browser.for_session(&session_id).fail_calls(&SessionError::Lost("the tab closed".into()));
        self.by_session.remove(&session_id)
    }
}
