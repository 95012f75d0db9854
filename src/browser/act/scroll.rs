//! Scrolling. `page/scroll.js` ranks what could move in each frame, and the wheel is turned over the best of all.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::pointer;
use crate::browser::error::{SessionResult, refuse, unless_gone};
use crate::browser::observation::Frame;
use crate::browser::session::Session;
use crate::browser::world::{ElementHandle, IsolatedWorld};
use crate::types::{Point, Scroll};

const PANEL_REMEDY: &str = "A panel in it does: to scroll that, give the number of an element inside it.";
const WINDOW_REMEDY: &str = "To scroll the page, name the window.";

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
    /// A widget took the wheel, although the page could have moved.
    #[serde(default)]
    is_page_stuck: bool,
    what: String,
    /// Unknown where the page moves things by itself, as maps and slide shows do.
    moved: Option<u32>,
    left: Option<u32>,
}

#[derive(Deserialize)]
struct WheelAim {
    /// None if no wheel can reach the scroller.
    point: Option<Point>,
    delta: Point,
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
        Scroll { scroll_amount: pixels, index, exact }: Scroll,
    ) -> SessionResult<String> {
        let (direction, end) = match towards {
            ScrollDirection::Above => ("up", "top"),
            ScrollDirection::Below => ("down", "bottom"),
        };
        let scrolled = match index {
            None if exact => match self.scroll_window(towards, pixels).await? {
                None if self.best_scroller(towards).await?.is_some() => {
                    return Ok(format!("The window does not scroll further {direction}. {PANEL_REMEDY}"));
                }
                scrolled => scrolled,
            },
            Some(index) if exact => {
                let target = self.target(index)?;
                let scrolled = match target.cannot("scroll at", panel_around(&target.handle).await)? {
                    Some(panel) => self.turn_panel(&panel, towards, pixels).await?,
                    None => None,
                };
                if scrolled.is_none() {
                    let name = target.name;
                    return Ok(format!(
                        "{name} is in no panel that scrolls further {direction}. {WINDOW_REMEDY}"
                    ));
                }
                scrolled
            }
            Some(index) => {
                let target = self.target(index)?;
                match target.cannot("scroll at", scroller_around(&target.handle, towards).await)? {
                    Some(scroller) => self.turn_wheel(Some(&scroller), towards, pixels).await?,
                    None => None,
                }
            }
            None => self.scroll_best(towards, pixels).await?,
        };
        Ok(match scrolled {
            None => format!("Nothing scrolls further {direction}: this is the {end}."),
            Some(Scrolled { what, moved: None, is_page_stuck, .. }) => {
                let remedy =
                    if is_page_stuck { " To scroll the page instead, click outside it first." } else { "" };
                format!("Turned the wheel {direction} over {what}, which reacted.{remedy}")
            }
            Some(Scrolled { what, moved: Some(moved), left, is_sideways, .. }) => {
                let (direction, end) = if is_sideways { ("sideways", "end") } else { (direction, end) };
                let rest = if left == Some(0) { format!(", to its {end}") } else { String::new() };
                format!("Scrolled {what} {direction} by {moved} px{rest}.")
            }
        })
    }

    async fn scroll_best(
        &mut self,
        towards: ScrollDirection,
        pixels: Option<u32>,
    ) -> SessionResult<Option<Scrolled>> {
        let best = self.best_scroller(towards).await?;
        if let Some(scrolled) = self.turn_wheel(best.as_ref(), towards, pixels).await? {
            return Ok(Some(scrolled));
        }
        // A widget at its end swallows the wheel. The page has noted that, and now ranks what is around it.
        match self.best_scroller(towards).await? {
            Some(next) if Some(next.id) != best.map(|best| best.id) => {
                self.turn_wheel(Some(&next), towards, pixels).await
            }
            _ => Ok(None),
        }
    }

    /// Where the window itself cannot move, what stands in for it is the page's own answer to the wheel, or a frame
    /// that has no element by which to name it.
    async fn scroll_window(
        &mut self,
        towards: ScrollDirection,
        pixels: Option<u32>,
    ) -> SessionResult<Option<Scrolled>> {
        let world = self.main_world().await?;
        let scroller = match world.call("windowScroller", json!([towards])).await? {
            Some(id) => Some(ElementHandle { world, id, frame: None }),
            None => match self.best_scroller(towards).await? {
                Some(panel) if panel.frame.is_none() || self.has_elements_in(&panel.world) => {
                    return Ok(None);
                }
                frame => frame,
            },
        };
        self.turn_wheel(scroller.as_ref(), towards, pixels).await
    }

    fn has_elements_in(&self, frame: &IsolatedWorld) -> bool {
        self.views.values().flat_map(|view| view.handles.values()).any(|(it, _)| it.world.id() == frame.id())
    }

    /// A widget may let the wheel pass on to the window, which is then put back.
    async fn turn_panel(
        &mut self,
        panel: &ElementHandle,
        towards: ScrollDirection,
        pixels: Option<u32>,
    ) -> SessionResult<Option<Scrolled>> {
        let main = self.main_world().await?;
        let before: f64 = main.call("holdWindow", json!([null])).await?;
        let scrolled = self.turn_wheel(Some(panel), towards, pixels).await?;
        let after: f64 = main.call("holdWindow", json!([before])).await?;
        self.settled_at.take_if(|_| after != before);
        Ok(scrolled.filter(|_| after == before))
    }

    /// Over the scroller, or else in the middle of the page. Gives what has moved, if anything has.
    async fn turn_wheel(
        &mut self,
        scroller: Option<&ElementHandle>,
        towards: ScrollDirection,
        pixels: Option<u32>,
    ) -> SessionResult<Option<Scrolled>> {
        let world = match scroller {
            Some(scroller) => scroller.world.clone(),
            None => self.main_world().await?,
        };
        let main = self.main_world().await?;
        self.context.restore_surface(&main).await;
        let WheelAim { mut point, delta } =
            world.call("aimWheel", json!([scroller.map(|it| it.id), towards, pixels])).await?;
        if let Some((scroller, inner)) = scroller.zip(point) {
            point = unless_gone(pointer::out_of_frames(scroller, inner).await)?;
        }
        if let Some(point) = point {
            world.tab.call(pointer::wheel_event(point, delta)).await?;
            world.call::<()>("wheelLanded", json!([])).await?;
            self.settle(Duration::ZERO).await?;
            if let Some(scrolled) = world.call("wheelOutcome", json!([])).await? {
                return Ok(Some(scrolled));
            }
        }
        if scroller.is_none() {
            return Ok(None);
        }
        world.call::<()>("dragScrollBar", json!([])).await?;
        self.settle(Duration::ZERO).await?;
        world.call("wheelOutcome", json!([])).await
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

/// The nearest panel or frame around the element that scrolls up and down, whether or not it is at its end.
async fn panel_around(element: &ElementHandle) -> SessionResult<Option<ElementHandle>> {
    for inner in std::iter::successors(Some(element), |inner| inner.frame.as_deref()) {
        if let Some(id) = inner.call("panelAround", &[]).await? {
            return Ok(Some(inner.sibling(id)));
        }
    }
    Ok(None)
}
