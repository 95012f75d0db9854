//! Looks at the current tab: all its frames, and its screenshot.

use std::mem;
use std::sync::Arc;
use std::time::Duration;

use chromiumoxide::cdp::browser_protocol::target::GetTargetsParams;
use futures::FutureExt;
use futures::future::{BoxFuture, join_all};
use serde::Deserialize;
use serde_json::{Value, json};

use super::error::{BrowserError, SessionError, SessionResult, unless_gone};
use super::observation::{
    BoundingBox, DocumentView, Frame, FrameOrigin, Line, LineKind, Observation, Screenshot,
};
use super::screenshot;
use super::session::Session;
use super::shadow_roots;
use super::truncate::{brief, join_truncated};
use super::wording::Wording;
use super::world::{ElementHandle, IsolatedWorld};
use crate::types::{PageLoad, Point, Rect, Viewport};

/// How often a look at the page may fail, as it does when the page is replaced meanwhile.
const TRIES: u32 = 8;
const DEEPEST_FRAME: usize = 8;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Snapshot {
    /// Of its document.
    is_first: bool,
    url: String,
    title: String,
    place: Place,
    lines: Vec<Line>,
    /// What it links to, but for plain pages. Empty on a live site.
    files: Vec<String>,
    /// This frame and those in it.
    #[serde(skip)]
    frames: Vec<Frame>,
}

#[derive(Clone, Copy, Deserialize)]
pub(super) struct Place {
    /// What is observed, in the viewport's pixels.
    area: BoundingBox,
    scroll: Scroll,
}

impl Place {
    pub(super) fn on_page(self) -> Rect {
        let Self { area, scroll } = self;
        area.map(|point| Point { x: point.x + scroll.left, y: point.y + scroll.above })
            .within(BoundingBox::default())
    }
}

/// The pixels of the page on each side of the viewport.
#[derive(Clone, Copy, Deserialize)]
struct Scroll {
    above: f64,
    below: f64,
    left: f64,
    right: f64,
}

impl Session {
    pub async fn observe(&mut self, screenshot: Screenshot) -> Result<Observation, BrowserError> {
        let observed = self.observe_patiently(screenshot).await;
        self.vouch_for(observed).await
    }

    async fn observe_patiently(&mut self, screenshot: Screenshot) -> SessionResult<Observation> {
        self.context.state().dismisses_prompts = false;
        // Only an agent that is shown no indexes asks for a size.
        let is_sized = matches!(screenshot, Screenshot::Sized { .. });
        self.context.state().wording = if is_sized { Wording::Pixels } else { Wording::Indexes };
        let mut tries = 1;
        loop {
            self.finish_navigation(self.navigation_deadline()).await;
            self.cpu_permit.take(&self.stopwatch).await;
            let observed = Arc::clone(&self.context).unless_prompted(self.observe_once(screenshot)).await;
            self.cpu_permit.release();
            let Some(observed) = observed else { return Ok(self.behind_prompt(screenshot)) };
            match observed {
                Err(SessionError::Lost(_) | SessionError::Unexpected(_)) if tries < TRIES => {
                    self.settle(Duration::ZERO).await?
                }
                observed => return observed,
            }
            tries += 1;
        }
    }

    async fn observe_once(&mut self, wanted: Screenshot) -> SessionResult<Observation> {
        let tab = self.tab().await?;
        let world = self.world_of(&tab.cdp, &tab.target).await?;
        self.rest_pages();
        let (snapshot, capture) = match wanted {
            Screenshot::None => (self.main_snapshot(&world, false).await?, None),
            _ => self
                .snapshot_and_capture(&world, wanted)
                .await
                .map(|(snapshot, jpeg)| (snapshot, Some(jpeg)))?,
        };
        self.context.shrink_surface(&tab.cdp);
        let Snapshot { url, title, place, lines, files, frames, .. } = snapshot;
        let (Place { area, scroll }, on_page) = (place, place.on_page());
        let size = Viewport { width: on_page.width.round() as u32, height: on_page.height.round() as u32 };
        let tabs = self.tabs_line(tab.id).await?;

        let view = self.views.entry(tab.id).or_default();
        if view.document != world.id() {
            *view = DocumentView::new(world.id());
        }
        (view.area, view.frames) = (area, frames);
        self.linked_files.extend(files.into_iter().chain([url.clone()]));
        let (content, elements) = view.describe(lines);
        let screenshot = match capture {
            Some(capture) => Some(screenshot::finish(capture, wanted, size, &elements).await?),
            None => None,
        };
        let url = if url.starts_with("chrome-error:") { tab.url } else { url };
        let (above, below) = (on_page.y as u32, (scroll.below + self.viewport_height() - area.bottom) as u32);
        let mut text = format!("URL: {}\nTitle: {}\n{tabs}\n", brief(&url), brief(&title));
        text += &scroll_line(above, below, scroll);
        let load = self.context.state().current().map(|tab| tab.arrivals.shown.load.clone());
        let failure = load.filter(PageLoad::has_failed);
        text.extend(failure.as_ref().map(|load| format!("\nLoad failed ({})", load.outcome())));
        let has_failed = failure.is_some();
        let notes = self.take_notes();
        let text =
            with_notes(text, &notes, if content.is_empty() { "(Nothing is in view.)" } else { &content });
        let page = Observation {
            url,
            title,
            text,
            content,
            notes,
            elements,
            screenshot,
            area: size,
            above,
            below,
            has_failed,
        };
        Ok(self.last_seen.insert(page).clone())
    }

    fn take_notes(&mut self) -> String {
        self.told.clear();
        let mut state = self.context.state();
        let prompt = state.describe_prompt();
        let notes: Vec<_> = state.notes.drain(..).chain(prompt).map(|note| format!("Note: {note}")).collect();
        join_truncated(&notes)
    }

    /// The page as it was last seen, or a blank one if another has loaded since.
    fn behind_prompt(&mut self, wanted: Screenshot) -> Observation {
        let url = self.context.state().current().map(|tab| tab.url.clone()).unwrap_or_default();
        let area = self.context.setup.settings.viewport;
        let mut page =
            self.last_seen.clone().filter(|page| page.url == url).unwrap_or(Observation::blank(url, area));
        page.screenshot = match wanted {
            Screenshot::None => None,
            _ => page.screenshot.or_else(|| screenshot::blank(area, wanted)),
        };
        let header = format!("URL: {}\nTitle: {}", brief(&page.url), brief(&page.title));
        page.notes = self.take_notes();
        page.text = with_notes(header, &page.notes, &page.content);
        page
    }

    /// Chromium spends most of a screenshot's time away from the page's thread, so the page is read meanwhile.
    async fn snapshot_and_capture(
        &mut self,
        world: &IsolatedWorld,
        wanted: Screenshot,
    ) -> SessionResult<(Snapshot, Vec<u8>)> {
        let settled_at = self.settled_at.take();
        let (expansion, viewport) = (self.image.viewport_expansion, self.context.setup.settings.viewport);
        let capture =
            |place: Place| screenshot::capture(&world.tab, place.on_page(), wanted, &self.image, viewport);
        // A picture that reaches beyond the viewport changes the layout while it is taken.
        if expansion != 0 {
            let snapshot = self.main_snapshot(world, false).await?;
            return capture(snapshot.place).await.map(|jpeg| (snapshot, jpeg));
        }
        let expected = match settled_at {
            Some(place) => place,
            None => world.call("place", json!([expansion])).await?,
        };
        let (jpeg, snapshot) = tokio::join!(biased; capture(expected), self.main_snapshot(world, true));
        let snapshot = snapshot?;
        let has_scrolled = snapshot.place.on_page() != expected.on_page();
        let jpeg = if has_scrolled { capture(snapshot.place).await? } else { jpeg? };
        Ok((snapshot, jpeg))
    }

    async fn main_snapshot(&self, world: &IsolatedWorld, after_frame: bool) -> SessionResult<Snapshot> {
        let request = json!({"expansion": self.image.viewport_expansion, "afterFrame": after_frame});
        self.snapshot(Frame { world: world.clone(), element: None }, request, 0).await
    }

    fn viewport_height(&self) -> f64 {
        self.context.setup.settings.viewport.height.into()
    }

    /// A frame's lines, with those of the frames in it spliced in, all in its own pixels.
    fn snapshot(
        &self,
        frame: Frame,
        mut request: Value,
        depth: usize,
    ) -> BoxFuture<'_, SessionResult<Snapshot>> {
        request["withFiles"] = (!self.context.setup.policy.is_live()).into();
        async move {
            let mut snapshot: Snapshot = frame.world.call("snapshot", json!([request])).await?;
            if snapshot.is_first && unless_gone(shadow_roots::unseal(&frame.world).await)? == Some(true) {
                snapshot = frame.world.call("snapshot", json!([request])).await?;
            }
            let handle = |line: &Line| ElementHandle {
                world: frame.world.clone(),
                id: line.id,
                frame: frame.element.clone(),
            };
            let inner =
                snapshot.lines.iter().filter(|line| line.kind == LineKind::Frame && depth < DEEPEST_FRAME);
            let inner: Vec<_> =
                inner.map(|line| self.child_snapshot(handle(line), line, depth + 1)).collect();
            let mut children = join_all(inner).await.into_iter();
            for mut line in mem::take(&mut snapshot.lines) {
                if line.kind != LineKind::Frame {
                    line.handle = (line.kind == LineKind::Element).then(|| handle(&line));
                    snapshot.lines.push(line);
                } else if let Some(child) = children.next().map(unless_gone).transpose()?.flatten() {
                    snapshot.lines.extend(child.lines);
                    snapshot.files.extend(child.files);
                    snapshot.frames.extend(child.frames);
                }
            }
            snapshot.frames.insert(0, frame);
            Ok(snapshot)
        }
        .boxed()
    }

    /// What shows of the frame that `line` stands for, in the pixels of its parent.
    async fn child_snapshot(
        &self,
        element: ElementHandle,
        line: &Line,
        depth: usize,
    ) -> SessionResult<Snapshot> {
        let world = self.world_of(&element.world.session, &element.frame_id().await?).await?;
        let FrameOrigin { x, y, scale } = line.origin;
        let inward = |point: Point| Point { x: (point.x - x) / scale, y: (point.y - y) / scale };
        let outward = |point: Point| Point { x: x + point.x * scale, y: y + point.y * scale };
        let request = json!({"clip": line.edges.unwrap_or_default().map(inward)});
        let mut child =
            self.snapshot(Frame { world, element: Some(Arc::new(element.clone())) }, request, depth).await?;
        for inner in &mut child.lines {
            inner.edges = inner.edges.map(|edges| edges.map(outward));
            inner.depth += line.depth;
            inner.path = [&line.path[..], &[line.id], &inner.path].concat();
        }
        let centres: Vec<_> =
            child.lines.iter().filter_map(|inner| inner.edges).map(BoundingBox::centre).collect();
        let mut is_uncovered = element.call::<Vec<bool>>("uncovered", &[json!(centres)]).await?.into_iter();
        child.lines.retain(|inner| inner.edges.is_none() || is_uncovered.next() == Some(true));
        if child.place.scroll.below > 0.0 {
            let text = format!("(This frame has {:.0} px more below.)", child.place.scroll.below);
            child.lines.push(Line { text, role: "text".into(), depth: line.depth, ..Line::default() });
        }
        Ok(child)
    }

    async fn tabs_line(&self, current: u32) -> SessionResult<String> {
        let mut tabs: Vec<_> =
            self.context.state().tabs.iter().map(|tab| (tab.id, tab.target.clone())).collect();
        if tabs.len() == 1 {
            return Ok(format!("Tabs: {current} (current)"));
        }
        tabs.sort();
        let targets = self.context.browser.call(GetTargetsParams::default()).await?.target_infos;
        let described = tabs.iter().filter_map(|(id, target)| {
            let info = targets.iter().find(|info| info.target_id.inner() == target)?;
            let place = if *id == current { "current".into() } else { brief(&info.url) };
            Some(format!("{id} \"{}\" ({place})", brief(&info.title)))
        });
        Ok(format!("Tabs: {}", described.collect::<Vec<_>>().join(", ")))
    }
}

fn with_notes(header: String, notes: &str, content: &str) -> String {
    let gap = if notes.is_empty() { "" } else { "\n" };
    format!("{header}{gap}{notes}\n\n{content}")
}

fn scroll_line(above: u32, below: u32, Scroll { left, right, .. }: Scroll) -> String {
    let sideways =
        if left + right < 1.0 { String::new() } else { format!(", {left:.0} px left, {right:.0} px right") };
    format!("Scroll: {above} px above, {below} px below{sideways}")
}
