//! Calls the scripts of `page/` in a frame.

use std::sync::Arc;

use chromiumoxide::cdp::browser_protocol::dom::{BackendNodeId, DescribeNodeParams, ResolveNodeParams};
use chromiumoxide::cdp::js_protocol::runtime::{
    CallFunctionOnParams, EvaluateParams, ExecutionContextId, ReleaseObjectParams, RemoteObject,
};
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::cdp::{Cdp, parse};
use super::error::{SessionError, SessionResult};
use super::truncate::brief;

/// Our isolated world in one document. It ends with the document.
#[derive(Clone)]
pub struct IsolatedWorld {
    /// For input and screenshots.
    pub tab: Cdp,
    /// For the document. It is the tab's, unless the frame has a process of its own.
    pub session: Cdp,
    id: Arc<str>,
    /// Its short name, which another process may use again.
    context: ExecutionContextId,
}

/// An element, or a frame's own element, in the world that knows it by `id`.
#[derive(Clone)]
pub struct ElementHandle {
    pub world: IsolatedWorld,
    pub id: u32,
    /// The frame element that `world` lies in.
    pub frame: Option<Arc<ElementHandle>>,
}

impl IsolatedWorld {
    pub fn new(tab: Cdp, session: Cdp, id: &str, context: i64) -> Self {
        Self { tab, session, id: id.into(), context: ExecutionContextId::new(context) }
    }

    pub fn id(&self) -> &str {
        &self.id
    }

    /// Calls a function that `page/api.js` lists, with an array of arguments. The call leaves at once.
    pub fn call<T: DeserializeOwned>(
        &self,
        function: &'static str,
        arguments: Value,
    ) -> impl Future<Output = SessionResult<T>> + use<T> {
        let reply = self.evaluate(format!("webforge.call(\"{function}\", {arguments})"));
        async move {
            let reply = reply.await?;
            let json = reply.value.as_ref().and_then(Value::as_str).unwrap_or_default();
            let answer: Result<T, String> = parse(json).map_err(|error| {
                SessionError::Unexpected(format!("unreadable answer from {function}: {error}"))
            })?;
            answer.map_err(SessionError::Refused)
        }
    }

    /// Calls a function of `webforge` with a node that only the protocol knows.
    pub async fn hand_over(&self, node: BackendNodeId, function: &str) -> SessionResult<Value> {
        let params = ResolveNodeParams {
            backend_node_id: Some(node),
            execution_context_id: Some(self.context),
            ..Default::default()
        };
        let object_id = self.session.call(params).await?.object.object_id;
        let adopt = CallFunctionOnParams::new(format!("function () {{ return webforge.{function}(this) }}"));
        Ok(self
            .session
            .call(CallFunctionOnParams { object_id, ..adopt })
            .await?
            .result
            .value
            .unwrap_or_default())
    }

    pub fn evaluate(&self, expression: String) -> impl Future<Output = SessionResult<RemoteObject>> + use<> {
        let unique_context_id = Some(self.id().into());
        evaluate(&self.session, EvaluateParams { unique_context_id, ..EvaluateParams::new(expression) })
    }
}

/// Runs a script of ours, and awaits its promise. The call leaves at once.
pub fn evaluate(
    session: &Cdp,
    params: EvaluateParams,
) -> impl Future<Output = SessionResult<RemoteObject>> + use<> {
    let reply = session.call(EvaluateParams { await_promise: Some(true), ..params });
    async move {
        let reply = reply.await?;
        match reply.exception_details {
            Some(thrown) => {
                let words = reply.result.description.unwrap_or(thrown.text);
                tracing::debug!("a page script threw: {words}");
                Err(SessionError::Unexpected(brief(&words)))
            }
            None => Ok(reply.result),
        }
    }
}

impl ElementHandle {
    /// Calls a function whose first argument is this element, followed by `rest`.
    pub fn call<T: DeserializeOwned>(
        &self,
        function: &'static str,
        rest: &[Value],
    ) -> impl Future<Output = SessionResult<T>> + use<T> {
        self.world.call(function, [&[self.id.into()], rest].concat().into())
    }

    /// Another element of the same document.
    pub fn sibling(&self, id: u32) -> Self {
        Self { id, ..self.clone() }
    }

    /// The protocol's id of the frame that this element holds.
    pub async fn frame_id(&self) -> SessionResult<String> {
        let element = self.world.evaluate(format!("webforge.elementIfPresent({})", self.id)).await?;
        let object_id = element.object_id.ok_or_else(|| SessionError::Lost("the frame is gone".into()))?;
        let params =
            DescribeNodeParams { object_id: Some(object_id.clone()), ..DescribeNodeParams::default() };
        let described = self.world.session.call(params);
        self.world.session.post(ReleaseObjectParams::new(object_id));
        described
            .await?
            .node
            .frame_id
            .map(Into::into)
            .ok_or_else(|| SessionError::Lost("the frame is empty".into()))
    }
}
