//! Scrolling. `page/scroll.js` ranks what could move in each frame, and the best of all frames is moved.

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::pointer;
use crate::browser::error::{SessionResult, refuse, unless_gone};
use crate::browser::observation::Frame;
use crate::browser::session::Session;
use crate::browser::world::{ElementHandle, Point};

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ScrollDirection {
    Above,
    Below,
}

#[derive(Deserialize)]
struct Candidate {
    id: u32,
    claim: f64,
    area: f64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Scrolled {
    #[serde(default)]
    is_sideways: bool,
    what: String,
    moved: u32,
    left: u32,
}

#[derive(Deserialize)]
struct Found {
    r#match: u32,
    matches: u32,
}

impl Session {
    pub(super) async fn scroll(
        &mut self,
        towards: ScrollDirection,
        pixels: Option<u32>,
        index: Option<u32>,
    ) -> SessionResult<String> {
        let (direction, end, sign) = match towards {
            ScrollDirection::Above => ("up", "top", -1.0),
            ScrollDirection::Below => ("down", "bottom", 1.0),
        };
        let scroller = match index {
            Some(index) => {
                let target = self.target(index)?;
                target.cannot("scroll at", scroller_around(&target.handle, towards).await)?
            }
            None => self.best_scroller(towards).await?,
        };
        let at_the_end = format!("Nothing scrolls further {direction}: this is the {end}.");
        let Some(scroller) = scroller else {
            // A page may move things by itself when the wheel turns, as maps and slide shows do.
            let viewport = self.context.setup.settings.viewport;
            let middle = Point { x: f64::from(viewport.width) / 2.0, y: f64::from(viewport.height) / 2.0 };
            if index.is_none() {
                pointer::wheel(
                    &self.tab().await?.cdp,
                    middle,
                    sign * f64::from(pixels.unwrap_or(viewport.height)),
                )
                .await?;
            }
            return Ok(at_the_end);
        };
        let Scrolled { what, moved, left, is_sideways } =
            scroller.call("scrollOne", &[json!(towards), json!(pixels)]).await?;
        if moved == 0 && left == 0 {
            return Ok(at_the_end);
        }
        let (direction, end) = if is_sideways { ("sideways", "end") } else { (direction, end) };
        let rest = if left == 0 { format!(", to its {end}") } else { String::new() };
        Ok(format!("Scrolled {what} {direction} by {moved} px{rest}."))
    }

    pub(super) async fn scroll_to_text(&mut self, text: &str) -> SessionResult<String> {
        if text.trim().is_empty() {
            return refuse("There is no text to look for. Give some words of the page.");
        }
        let mut worlds = vec![self.main_world().await?];
        let main = worlds[0].id().to_owned();
        let frames = self.context.state().current().map(|tab| tab.worlds.clone()).unwrap_or_default();
        worlds.extend(frames.into_values().filter(|world| world.id() != main));
        for world in worlds {
            let found: Option<Found> =
                unless_gone(world.call("scrollToText", json!([text])).await)?.flatten();
            match found {
                Some(Found { matches: 1, .. }) => return Ok(format!("Scrolled to \"{text}\".")),
                Some(Found { r#match, matches }) => {
                    return Ok(format!(
                        "Scrolled to \"{text}\", match {match} of {matches}. Repeat for the next."
                    ));
                }
                None => {}
            }
        }
        refuse(format!("The page does not show \"{text}\". Try fewer words, or scroll in case more loads."))
    }

    async fn best_scroller(&mut self, towards: ScrollDirection) -> SessionResult<Option<ElementHandle>> {
        let (tab, main) = (self.tab().await?.id, self.main_world().await?);
        let observed = self.views.get(&tab).filter(|view| view.document == main.id());
        let frames =
            observed.map_or_else(|| vec![Frame { world: main, element: None }], |view| view.frames.clone());
        let mut best: Option<(Candidate, ElementHandle)> = None;
        for Frame { world, element } in frames {
            let found: Option<Candidate> =
                unless_gone(world.call("bestScroller", json!([towards, null])).await)?.flatten();
            if let Some(found) = found
                && best.as_ref().is_none_or(|(best, _)| (found.claim, found.area) > (best.claim, best.area))
            {
                let handle = ElementHandle { world, id: found.id, frame: element };
                best = Some((found, handle));
            }
        }
        Ok(best.map(|(_, handle)| handle))
    }
}

/// The nearest thing around the element that can move that way, in its frame or one further out.
async fn scroller_around(
    element: &ElementHandle,
    towards: ScrollDirection,
) -> SessionResult<Option<ElementHandle>> {
    let mut next = Some(element);
    while let Some(inner) = next {
        let found: Option<Candidate> = inner.world.call("bestScroller", json!([towards, inner.id])).await?;
        if let Some(found) = found {
            return Ok(Some(inner.sibling(found.id)));
        }
        next = inner.frame.as_deref();
    }
    Ok(None)
}
