//! The mouse, at points of the viewport. Chromium itself finds the frame, and carries its own drag and drop.

use std::time::Duration;

use chromiumoxide::cdp::browser_protocol::input::DispatchMouseEventType::{
    MouseMoved, MousePressed, MouseReleased,
};
use futures::future::select_all;
use serde_json::json;

use super::key_names::Chord;
use crate::browser::act::keyboard::{HeldKeys, SHIFT};
use crate::browser::act::pointer::{
    DRAG_INTERVAL, DRAG_STEPS, button_event, click_events, moved, send, waypoints, wheel_event,
};
use crate::browser::cdp::Cdp;
use crate::browser::error::{SessionResult, unless_gone};
use crate::browser::session::Session;
use crate::types::{Button, Point};

/// Each move takes a frame, so the lines of a long path share this many.
const MOVES_IN_A_PATH: u32 = 64;
/// In pixels. No page is longer.
const LONGEST_SCROLL: f64 = 1e7;

/// A button that is down. It comes up when this is dropped, as it is when a drag fails or a dialog cuts it off.
pub struct HeldButton {
    tab: Cdp,
    button: Button,
    at: Point,
    modifiers: i64,
    is_down: bool,
}

impl HeldButton {
    async fn press(tab: &Cdp, button: Button, at: Point, modifiers: i64) -> SessionResult<Self> {
        let held = Self { tab: tab.clone(), button, at, modifiers, is_down: true };
        send(tab, [moved(at), button_event(MousePressed, at, button, 1)], modifiers).await?;
        Ok(held)
    }

    async fn release(mut self) -> SessionResult<()> {
        self.is_down = false;
        send(&self.tab, [button_event(MouseReleased, self.at, self.button, 1)], self.modifiers).await
    }
}

impl Drop for HeldButton {
    fn drop(&mut self) {
        if self.is_down {
            self.tab.post(button_event(MouseReleased, self.at, self.button, 1));
        }
    }
}

impl Session {
    pub(in crate::browser::act) async fn mouse_click(
        &mut self,
        at: Point,
        button: Button,
        count: u32,
        held: &[String],
    ) -> SessionResult<String> {
        let main = self.main_world().await?;
        // CSS may swap such a picture as the pointer arrives, and it has no size until the other has loaded.
        if main.call("isCssImageAt", json!([at])).await? {
            send(&main.tab, [moved(at)], 0).await?;
            self.settle(Duration::ZERO).await?;
        }
        let keys = hold(&main.tab, held).await?;
        send(&main.tab, click_events(at, button, count), keys.modifiers()).await?;
        keys.release().await?;
        if button == Button::Right && !self.page_took_input().await? {
            self.tell("The browser's own context menu does not open here.");
        }
        Ok("Clicked.".into())
    }

    pub(in crate::browser::act) async fn mouse_move(&mut self, to: Point) -> SessionResult<String> {
        let tab = self.tab().await?.cdp;
        match self.take_button(&tab) {
            Some(mut held) => {
                self.carry_along(&mut held, &[to]).await?;
                self.unfinished.button = Some(held);
            }
            None => send(&tab, [moved(to)], 0).await?,
        }
        Ok("Moved the pointer.".into())
    }

    pub(in crate::browser::act) async fn mouse_down(
        &mut self,
        at: Point,
        button: Button,
    ) -> SessionResult<String> {
        self.unfinished.button = Some(HeldButton::press(&self.tab().await?.cdp, button, at, 0).await?);
        Ok("Pressed the button.".into())
    }

    pub(in crate::browser::act) async fn mouse_up(
        &mut self,
        at: Point,
        button: Button,
    ) -> SessionResult<String> {
        let tab = self.tab().await?.cdp;
        match self.take_button(&tab).filter(|held| held.button == button) {
            Some(mut held) => {
                if held.at != at {
                    self.carry_along(&mut held, &[at]).await?;
                }
                held.release().await?;
            }
            None => {
                self.tell("That mouse button was not down.");
                send(&tab, [moved(at)], 0).await?;
            }
        }
        Ok("Released the button.".into())
    }

    pub(in crate::browser::act) async fn mouse_drag(
        &mut self,
        path: &[Point],
        held: &[String],
    ) -> SessionResult<String> {
        let tab = self.tab().await?.cdp;
        let keys = hold(&tab, held).await?;
        if let Some((&start, rest)) = path.split_first() {
            let mut button = HeldButton::press(&tab, Button::Left, start, keys.modifiers()).await?;
            self.carry_along(&mut button, rest).await?;
            button.release().await?;
        }
        keys.release().await?;
        Ok("Dragged.".into())
    }

    pub(in crate::browser::act) async fn mouse_wheel(
        &mut self,
        at: Point,
        delta: Point,
        held: &[String],
    ) -> SessionResult<String> {
        let main = self.main_world().await?;
        let tab = &main.tab;
        self.context.restore_surface(&main).await;
        self.mouse_move(at).await?;
        let keys = hold(tab, held).await?;
        let [x, y] = [delta.x, delta.y].map(|it| it.clamp(-LONGEST_SCROLL, LONGEST_SCROLL));
        let expected =
            if keys.modifiers() == SHIFT && x == 0.0 { Point { x: y, y: x } } else { Point { x, y } };
        let frames = self.ask_frames::<bool>("expectScroll", json!([expected])).await?;
        send(tab, [wheel_event(at, Point { x, y })], keys.modifiers()).await?;
        // A frame at its end hands the wheel on, so any of them may be the one that moves.
        if frames.iter().any(|&(_, may_move)| may_move) {
            let ends = frames.iter().map(|(world, _)| Box::pin(world.call::<()>("scrollEnded", json!([]))));
            unless_gone(select_all(ends).await.0)?;
        } else {
            // Chromium may yet move what no script can measure.
            self.context.restore_surface(&main).await;
        }
        keys.release().await?;
        Ok("Scrolled.".into())
    }

    /// One that was pressed in another tab is let go.
    fn take_button(&mut self, tab: &Cdp) -> Option<HeldButton> {
        self.unfinished.button.take().filter(|held| held.tab.session() == tab.session())
    }

    async fn carry_along(&mut self, held: &mut HeldButton, path: &[Point]) -> SessionResult<()> {
        let steps = (MOVES_IN_A_PATH / path.len().max(1) as u32).clamp(1, DRAG_STEPS);
        let starts = [held.at].into_iter().chain(path.iter().copied());
        let points = starts.zip(path).flat_map(|(from, &to)| waypoints(from, to, steps));
        // The last place comes twice, for pages that act on the move after the one that entered.
        for point in Vec::from_iter(points.chain(path.last().copied())) {
            held.at = point;
            send(&held.tab, [button_event(MouseMoved, point, held.button, 0)], held.modifiers).await?;
            self.pass_time(DRAG_INTERVAL).await?;
        }
        Ok(())
    }
}

async fn hold(tab: &Cdp, names: &[String]) -> SessionResult<HeldKeys> {
    let mut keys = HeldKeys::press(tab, &Chord::named(names)?.0);
    keys.arrived().await?;
    Ok(keys)
}
