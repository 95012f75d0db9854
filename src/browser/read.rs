//! Ways to read the page besides an observation.

use std::time::Duration;

use futures::FutureExt;
use futures::future::BoxFuture;
use serde_json::json;
use url::Url;

use super::error::{BrowserError, SessionResult, unless_gone};
use super::session::Session;
use super::world::{ElementHandle, IsolatedWorld};

/// `page/markdown.js` puts this on both sides of a frame's id.
const FRAME_MARK: char = '\0';

impl Session {
    /// The whole page, in or out of the viewport, as Markdown.
    pub async fn markdown(&mut self) -> Result<String, BrowserError> {
        self.dismiss_prompts();
        let world = self.main_world().await?;
        if let Some(markdown) = unless_gone(self.markdown_of(world).await)? {
            return Ok(markdown);
        }
        self.settle(Duration::ZERO).await?;
        let world = self.main_world().await?;
        Ok(self.markdown_of(world).await?)
    }

    /// What the latest observation covers, as an indented tree of roles and names with the same indexes.
    pub async fn accessibility_tree(&mut self) -> Result<String, BrowserError> {
        let tab = self.tab().await?;
        Ok(self.views.get(&tab.id).map(|view| view.tree.trim_end().into()).unwrap_or_default())
    }

    /// The absolute address of every link in the page and its frames, shown or not.
    pub async fn links(&mut self) -> Result<Vec<Url>, BrowserError> {
        Ok(self.addresses_in("a, area").await?)
    }

    /// What the elements that match `selector` lead to or show.
    pub(super) async fn addresses_in(&mut self, selector: &str) -> SessionResult<Vec<Url>> {
        self.dismiss_prompts();
        let main = self.main_world().await?;
        let mut worlds: Vec<IsolatedWorld> =
            self.context.state().current().into_iter().flat_map(|tab| tab.worlds.values().cloned()).collect();
        worlds.sort_by_key(|world| world.id() != main.id());
        let mut links = Vec::new();
        for world in worlds {
            let found: Vec<String> =
                unless_gone(world.call("links", json!([selector])).await)?.unwrap_or_default();
            links.extend(found.iter().filter_map(|link| Url::parse(link).ok()));
        }
        Ok(links)
    }

    fn markdown_of(&self, world: IsolatedWorld) -> BoxFuture<'_, SessionResult<String>> {
        async move {
            let marked: String = world.call("markdown", json!([])).await?;
            let mut markdown = String::new();
            for (position, part) in marked.split(FRAME_MARK).enumerate() {
                match part.parse() {
                    Ok(id) if position % 2 == 1 => {
                        let frame = self
                            .frame_markdown(ElementHandle { world: world.clone(), id, frame: None })
                            .await;
                        markdown += &unless_gone(frame)?.unwrap_or_default();
                    }
                    _ => markdown += part,
                }
            }
            Ok(markdown)
        }
        .boxed()
    }

    async fn frame_markdown(&self, element: ElementHandle) -> SessionResult<String> {
        let world = self.world_of(&element.world.session, &element.frame_id().await?).await?;
        self.markdown_of(world).await
    }
}
