//! The mouse.

use std::time::Duration;

use chromiumoxide::cdp::browser_protocol::input::{
    DispatchDragEventParams, DispatchDragEventType, DispatchMouseEventParams, DispatchMouseEventType,
    DragData, DragDataItem, MouseButton, SetInterceptDragsParams,
};
use futures::future::try_join_all;
use serde::Deserialize;
use serde_json::json;

use super::Target;
use crate::browser::cdp::Cdp;
use crate::browser::error::{SessionError, SessionResult, refuse, unless_gone};
use crate::browser::session::Session;
use crate::browser::world::ElementHandle;
use crate::types::{Button, Click, Point};

/// An element that never comes to rest is clicked where it is after this many, which take about a second.
const MOST_STILLNESS_LOOKS: u32 = 45;
/// Longer than a frame, so that two looks cannot fall into the same one.
const STILLNESS_INTERVAL: Duration = Duration::from_millis(20);
pub const DRAG_STEPS: u32 = 8;
/// A frame, as between the moves of a real mouse.
pub const DRAG_INTERVAL: Duration = Duration::from_millis(16);

#[derive(Deserialize)]
struct Aim {
    #[serde(flatten)]
    point: Point,
    still: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum ClickKind {
    Plain,
    /// It takes the focus from a field, to which a page may answer with a message that moves everything.
    Leaving,
    /// It is a picture that CSS may swap as the pointer arrives, and has no size until the other has loaded.
    Reloading,
    /// Only a double click does anything to it.
    Double,
    Right,
    /// Its list would open in a window that no screenshot shows.
    Select,
    /// It only scrolls, and a click might land on anything in it.
    Panel,
}

pub async fn out_of_frames(element: &ElementHandle, mut point: Point) -> SessionResult<Point> {
    for frame in std::iter::successors(element.frame.as_deref(), |frame| frame.frame.as_deref()) {
        point = frame.call("throughFrame", &[json!(point)]).await?;
    }
    Ok(point)
}

pub fn moved(Point { x, y }: Point) -> DispatchMouseEventParams {
    DispatchMouseEventParams::new(DispatchMouseEventType::MouseMoved, x, y)
}

pub fn button_event(
    kind: DispatchMouseEventType,
    Point { x, y }: Point,
    button: Button,
    clicks: u32,
) -> DispatchMouseEventParams {
    let (button, bit) = match button {
        Button::Left => (MouseButton::Left, 1),
        Button::Right => (MouseButton::Right, 2),
        Button::Middle => (MouseButton::Middle, 4),
    };
    DispatchMouseEventParams {
        button: Some(button),
        buttons: Some(if kind == DispatchMouseEventType::MouseReleased { 0 } else { bit }),
        click_count: Some(clicks.into()),
        ..DispatchMouseEventParams::new(kind, x, y)
    }
}

fn with_button(kind: DispatchMouseEventType, point: Point, clicks: u32) -> DispatchMouseEventParams {
    button_event(kind, point, Button::Left, clicks)
}

pub fn click_events(
    point: Point,
    button: Button,
    count: u32,
) -> impl Iterator<Item = DispatchMouseEventParams> {
    use DispatchMouseEventType::{MousePressed, MouseReleased};
    let presses = (1..=count).flat_map(move |count| {
        [MousePressed, MouseReleased].map(|kind| button_event(kind, point, button, count))
    });
    [moved(point)].into_iter().chain(presses)
}

/// The events are sent together: alone, a move would wait for the next frame.
pub async fn send(
    tab: &Cdp,
    events: impl IntoIterator<Item = DispatchMouseEventParams>,
    modifiers: i64,
) -> SessionResult<()> {
    let send = |event| tab.call(DispatchMouseEventParams { modifiers: Some(modifiers), ..event });
    let sent: Vec<_> = events.into_iter().map(send).collect();
    // A click may close the tab before it is acknowledged.
    unless_gone(try_join_all(sent).await).map(drop)
}

pub async fn click(tab: &Cdp, point: Point, Click { button, count }: Click) -> SessionResult<()> {
    send(tab, click_events(point, button, count.into()), 0).await
}

/// Evenly spaced points on the line, the last of which is its end.
pub fn waypoints(from: Point, to: Point, steps: u32) -> impl Iterator<Item = Point> {
    (1..=steps).map(move |step| {
        let share = f64::from(step) / f64::from(steps);
        Point { x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share }
    })
}

/// Lets the button go wherever the element is by then.
async fn click_and_follow(element: &ElementHandle, point: Point) -> SessionResult<()> {
    let tab = &element.world.tab;
    tab.post(moved(point));
    unless_gone(tab.call(with_button(DispatchMouseEventType::MousePressed, point, 1)).await)?;
    let end = match unless_gone(element.call("dodgedTo", &[]).await)?.flatten() {
        Some(dodged) => unless_gone(out_of_frames(element, dodged).await)?.unwrap_or(point),
        None => point,
    };
    unless_gone(tab.call(with_button(DispatchMouseEventType::MouseReleased, end, 1)).await).map(drop)
}

pub fn wheel_event(Point { x, y }: Point, delta: Point) -> DispatchMouseEventParams {
    let event = DispatchMouseEventParams::new(DispatchMouseEventType::MouseWheel, x, y);
    DispatchMouseEventParams { delta_x: Some(delta.x), delta_y: Some(delta.y), ..event }
}

pub async fn click_element(session: &mut Session, target: &Target, asked: Click) -> SessionResult<String> {
    let Target { handle, name } = target;
    let (kind, point) = tokio::join!(handle.call("clickKind", &[]), session.aim(handle, false));
    let (kind, point) = (target.cannot("click", kind)?, target.cannot("click", point)?);
    let tab = &handle.world.tab;
    let click_with = async |how: Click| {
        let verb = match how {
            Click::PLAIN => "Clicked",
            Click::DOUBLE => "Double-clicked",
            _ => "Right-clicked",
        };
        click(tab, point, how).await.map(|()| format!("{verb} {name}."))
    };
    match kind {
        _ if asked != Click::PLAIN => click_with(asked).await,
        ClickKind::Plain => click_with(Click::PLAIN).await,
        ClickKind::Double => click_with(Click::DOUBLE).await,
        ClickKind::Right => click_with(Click::RIGHT).await,
        ClickKind::Leaving => click_and_follow(handle, point).await.map(|()| format!("Clicked {name}.")),
        ClickKind::Reloading => {
            tab.call(moved(point)).await?;
            session.settle(Duration::ZERO).await?;
            let point = target.cannot("click", session.aim(handle, false).await)?;
            click_and_follow(handle, point).await.map(|()| format!("Clicked {name}."))
        }
        ClickKind::Select => {
            handle.call::<()>("focusOn", &[]).await?;
            Ok(format!("{}\nChoose one with select_dropdown_option.", session.options(target).await?))
        }
        ClickKind::Panel => {
            tab.call(moved(point)).await?;
            Ok(format!("The pointer is now over the panel {name}, so scroll_down and scroll_up move it."))
        }
    }
}

impl Session {
    /// Where in the tab's viewport the pointer lands on the element, once that is in view and still.
    pub(super) async fn aim(&mut self, element: &ElementHandle, even_disabled: bool) -> SessionResult<Point> {
        let mut looks = 0;
        let mut centre = false;
        loop {
            let options = json!({"evenDisabled": even_disabled, "centre": centre});
            let Aim { point, still } = element.call("aim", &[options]).await?;
            looks += 1;
            if !still && looks < MOST_STILLNESS_LOOKS {
                Box::pin(self.pause(STILLNESS_INTERVAL)).await?;
                continue;
            }
            match out_of_frames(element, point).await {
                // In view of its own frame, it may still be out of view of the page.
                Err(SessionError::Refused(_)) if !centre => centre = true,
                reached => return reached,
            }
        }
    }

    pub(super) async fn hover(&mut self, target: &Target) -> SessionResult<String> {
        let point = target.cannot("hover over", self.aim(&target.handle, true).await)?;
        target.handle.world.tab.call(moved(point)).await?;
        Ok(format!("The pointer is now over {}.", target.name))
    }

    pub(super) async fn click_and_settle(&mut self, element: &ElementHandle) -> SessionResult<()> {
        click(&element.world.tab, self.aim(element, false).await?, Click::PLAIN).await?;
        self.settle(Duration::ZERO).await
    }

    /// `point` is in the pixels of the observed area.
    pub(super) async fn click_at(&mut self, Point { x, y }: Point) -> SessionResult<String> {
        #[derive(Deserialize)]
        struct Revealed {
            #[serde(flatten)]
            point: Point,
            hit: String,
        }
        let tab = self.tab().await?;
        let area = self.views.get(&tab.id).map(|view| view.area).unwrap_or_default();
        let size = area.within(area);
        if !((0.0..size.width).contains(&x) && (0.0..size.height).contains(&y)) {
            let (width, height) = (size.width, size.height);
            return refuse(format!(
                "({x:.0}, {y:.0}) is outside the page, which is {width} by {height} pixels."
            ));
        }
        let in_viewport = Point { x: x + area.left, y: y + area.top };
        let Revealed { point, hit } = self.main_world().await?.call("reveal", json!([in_viewport])).await?;
        click(&tab.cdp, point, Click::PLAIN).await?;
        Ok(format!("Clicked on {hit}."))
    }

    /// Serves both the browser's own drag and drop, and pages that follow the mouse themselves.
    pub(super) async fn drag(&mut self, source: &Target, goal: &Target) -> SessionResult<String> {
        let tab = &source.handle.world.tab;
        goal.cannot("drop onto", self.aim(&goal.handle, true).await)?;
        let from = source.cannot("drag", self.aim(&source.handle, false).await)?;
        self.context.state().dragged = None;
        tab.post(SetInterceptDragsParams::new(true));
        tab.post(moved(from));
        tab.call(with_button(DispatchMouseEventType::MousePressed, from, 1)).await?;
        let carried = self.carry(from, goal).await;
        let to = *carried.as_ref().unwrap_or(&from);
        let released = tab.call(with_button(DispatchMouseEventType::MouseReleased, to, 1));
        tab.post(SetInterceptDragsParams::new(false));
        released.await?;
        goal.cannot("drop onto", carried)?;
        Ok(format!("Dragged {} onto {}.", source.name, goal.name))
    }

    /// Moves the pressed mouse onto the goal, and gives the point where it ends.
    async fn carry(&mut self, from: Point, goal: &Target) -> SessionResult<Point> {
        let tab = &goal.handle.world.tab;
        // Before anything moves: what is dragged may come to cover the goal.
        let to = out_of_frames(&goal.handle, goal.handle.call("dropPoint", &[json!(from)]).await?).await?;
        // The last place comes twice, for pages that act on the move after the one that entered.
        for point in waypoints(from, to, DRAG_STEPS).chain([to]) {
            tab.call(with_button(DispatchMouseEventType::MouseMoved, point, 0)).await?;
            self.pass_time(DRAG_INTERVAL).await?;
            let dragged = self.context.state().dragged.take();
            if let Some(mut data) = dragged.and_then(|data| serde_json::from_value::<DragData>(data).ok()) {
                // Chromium requires the list, which chromiumoxide leaves out when it is empty.
                if data.items.is_empty() {
                    data.items.push(DragDataItem::new("text/plain", ""));
                }
                use DispatchDragEventType::{DragEnter, DragOver, Drop};
                for kind in [DragEnter, DragOver, Drop] {
                    tab.call(DispatchDragEventParams::new(kind, to.x, to.y, data.clone())).await?;
                }
                break;
            }
        }
        Ok(to)
    }
}
