//! Closed shadow roots that the parser made. No script ever held them, so only the protocol can hand them over.

use chromiumoxide::cdp::browser_protocol::dom::{
    BackendNodeId, DescribeNodeParams, GetOuterHtmlParams, Node, ShadowRootType,
};
use chromiumoxide::cdp::js_protocol::runtime::RemoteObjectId;

use super::error::SessionResult;
use super::world::IsolatedWorld;

/// Chromium refuses to describe more levels than fit into one message.
const LEVELS_AT_ONCE: i64 = 24;

/// Shows the world the closed roots of its document, and says whether there were any.
pub async fn unseal(world: &IsolatedWorld) -> SessionResult<bool> {
    let object_id = world.evaluate("document".into()).await?.object_id;
    // The markup is far cheaper to ask for than the tree, and nearly always settles it.
    let markup = GetOuterHtmlParams {
        object_id: object_id.clone(),
        include_shadow_dom: Some(true),
        ..Default::default()
    };
    if !world.session.call(markup).await?.outer_html.contains("shadowrootmode=\"closed\"") {
        return Ok(false);
    }
    let mut nodes = vec![describe(world, object_id, None).await?];
    while let Some(mut node) = nodes.pop() {
        if node.shadow_root_type == Some(ShadowRootType::Closed) {
            world.hand_over(node.backend_node_id, "adoptShadowRoot").await?;
        }
        if node.children.is_none() && node.child_node_count > Some(0) {
            node = describe(world, None, Some(node.backend_node_id)).await?;
        }
        let roots = node.shadow_roots.into_iter().flatten();
        nodes.extend(roots.filter(|root| root.shadow_root_type != Some(ShadowRootType::UserAgent)));
        nodes.extend(node.children.into_iter().flatten());
    }
    Ok(true)
}

async fn describe(
    world: &IsolatedWorld,
    object_id: Option<RemoteObjectId>,
    backend_node_id: Option<BackendNodeId>,
) -> SessionResult<Node> {
    let params =
        DescribeNodeParams { object_id, backend_node_id, depth: Some(LEVELS_AT_ONCE), ..Default::default() };
    Ok(world.session.call(params).await?.node)
}
