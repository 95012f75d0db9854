//! The actions. Each says in a sentence what it did, or why it could not and what to try instead.

mod choices;
mod fields;
mod keyboard;
mod masks;
mod navigate;
mod pixels;
mod pointer;
mod prompt;
mod scroll;
mod upload;

use std::mem;
use std::sync::Arc;
use std::time::Duration;

use super::context::{Arrival, OpenPrompt};
use super::error::{BrowserError, SessionError, SessionResult, refuse, unless_gone};
use super::session::Session;
use super::truncate::join_truncated;
use super::wording::Wording;
use super::world::ElementHandle;
use crate::types::{Action, Image, Point};
pub(super) use pixels::UnfinishedInput;
use scroll::ScrollDirection;

const LONGEST_WAIT_SECONDS: f64 = 120.0;
const LONGEST_NAME: usize = 60;

/// What came of an action.
#[derive(Debug, Clone)]
pub struct Acted {
    pub ok: bool,
    /// For the model: what happened, with any dialog, download, new tab or passing text. It starts with
    /// `Error:` unless `ok`.
    pub message: String,
    /// The picture that a zoom took.
    pub image: Option<Image>,
}

impl Acted {
    pub fn done(message: impl Into<String>) -> Self {
        Self { ok: true, message: message.into(), image: None }
    }

    pub fn failed(message: impl Into<String>) -> Self {
        Self { ok: false, ..Self::done(message) }
    }
}

/// The element that an action names.
struct Target {
    handle: ElementHandle,
    /// Its index and label, for messages.
    name: String,
}

impl Target {
    /// Puts the attempt in front of the page's reason why it cannot be done.
    fn cannot<T>(&self, verb: &str, outcome: SessionResult<T>) -> SessionResult<T> {
        match outcome {
            Err(SessionError::Refused(why)) => refuse(format!("Cannot {verb} {}: {why}", self.name)),
            other => other,
        }
    }
}

impl Session {
    /// Does the action, and waits for what it set off.
    pub async fn act(&mut self, action: &Action) -> Result<Acted, BrowserError> {
        let _running = self.page_clock().keep_running();
        match self.act_and_report(action).await {
            Ok(acted) if acted.ok => Ok(acted),
            failed => self.vouch_for(failed).await,
        }
    }

    async fn act_and_report(&mut self, action: &Action) -> SessionResult<Acted> {
        self.finish_navigation(self.navigation_deadline()).await;
        self.cpu_permit.take(&self.stopwatch).await;
        if pixels::is_plain_input(action) {
            self.context.state().wording = Wording::Pixels;
        }
        // It only looks, so dialogs stay open and no time passes.
        if let Action::Zoom { region, scale } = *action {
            return self.zoom(region, scale).await;
        }
        let tab_before = self.tab().await?.id;
        let tabs_before = self.context.state().tabs_opened;
        let page_before = self.context.state().latest_arrival().map(|arrival| arrival.id.clone());
        if let Action::InputText { text, .. } | Action::SendKeys { keys: text } | Action::TypeText { text } =
            action
        {
            self.note_typed(text);
        }
        // An agent that works on in the old page is no longer held up by the one that did not come.
        if matches!(
            action,
            Action::ClickElement { .. }
                | Action::ClickAt { .. }
                | Action::InputText { .. }
                | Action::MouseClick { .. }
                | Action::MouseDown { .. }
                | Action::MouseDrag { .. }
                | Action::TypeText { .. }
        ) {
            self.context.state().tabs.iter_mut().for_each(|tab| tab.arrivals.missed = None);
        }
        let done = match self.perform_past_dialogs(action).await {
            Ok(done) => Ok(done),
            Err(SessionError::Refused(why)) => {
                // It may have scrolled or moved the focus first.
                if self.context.has_virtual_clock() {
                    self.settle(Duration::ZERO).await?;
                }
                Err(why)
            }
            Err(SessionError::Lost(_)) => {
                self.settle(Duration::ZERO).await?;
                Err(self.page_changed())
            }
            Err(error) => return Err(error),
        };
        self.outwait_wall().await?;
        let tab = self.tab().await?;
        let mut state = self.context.state();
        let done = state.refusal.take().map_or(done, |why| Err(format!("The page was not opened: {why}.")));
        let ok = done.is_ok();
        let mut lines = vec![done.unwrap_or_else(|why| format!("Error: {why}"))];
        let is_about_tabs =
            matches!(action, Action::OpenTab { .. } | Action::SwitchTab { .. } | Action::CloseTab);
        if tab.id != tab_before && !is_about_tabs {
            let what = match state.tabs.iter().any(|open| open.id == tab_before) {
                _ if tab.id >= tabs_before => "A new tab opened. ",
                true => "",
                false => "The tab closed. ",
            };
            lines.push(format!("{what}You are now in tab {}.", tab.id));
        }
        let is_new = |arrival: &&Arrival| Some(&arrival.id) != page_before.as_ref();
        if let Some(Arrival { load, .. }) = state.latest_arrival().filter(is_new)
            && ok
            && load.has_failed()
        {
            lines.push(format!("The page did not load properly ({}).", load.outcome()));
        }
        lines.extend(mem::take(&mut state.notes));
        if state.file_chooser.is_some() {
            lines.push(format!("A file chooser opened. {}", state.wording.to_attach()));
        }
        Ok(Acted { ok, message: join_truncated(&lines), image: None })
    }

    fn page_changed(&self) -> String {
        format!("The page changed before this could be done. {}", self.context.state().wording.after_change())
    }

    /// Keys go to a prompt dialog that is open, and any other action dismisses it.
    async fn perform_past_dialogs(&mut self, action: &Action) -> SessionResult<String> {
        self.context.state().dismisses_prompts = false;
        let describe_prompt = |session: &Self| session.context.state().describe_prompt();
        pixels::check(action, self.context.setup.settings.viewport)?;
        if let Action::SendKeys { keys } = action
            && let Some(prompt) = self.take_prompt()
        {
            return self.answer_prompt(prompt, |field| prompt::send_keys(field, keys)).await;
        }
        if let Some(keys) = pixels::Keys::of(action)?
            && let Some(prompt) = self.take_prompt()
        {
            let told = self.answer_prompt(prompt, |field| keys.edit(field)).await?;
            return Ok(format!("{}\n{told}", keys.done()));
        }
        if self.context.state().dismiss_prompt() {
            self.settle(Duration::ZERO).await?;
            if let Some(prompt) = describe_prompt(self) {
                return refuse(format!("Nothing was done, since the page asks again. {prompt}"));
            }
        }
        let done = Arc::clone(&self.context).unless_prompted(Box::pin(self.perform(action))).await;
        done.unwrap_or_else(|| {
            // Such an agent may not be shown the first line.
            let lead = if self.context.state().wording == Wording::Pixels { "Done.\n" } else { "" };
            Ok(format!("{lead}{}", describe_prompt(self).unwrap_or_default()))
        })
    }

    fn take_prompt(&self) -> Option<OpenPrompt> {
        self.context.state().prompt.take()
    }

    async fn perform(&mut self, action: &Action) -> SessionResult<String> {
        let chooser = self.take_file_chooser();
        self.unfinished.end_before(action);
        if pixels::may_open_pop_up(action) {
            let main = self.main_world().await?;
            self.context.make_room_for_pop_ups(&main).await?;
        }
        let begun = self.begin_action(matches!(action, Action::Hover { .. } | Action::MouseMove(_)));
        if matches!(action, Action::SendKeys { .. }) || pixels::is_plain_input(action) {
            begun.await.into_iter().try_for_each(|told| unless_gone(told).map(drop))?;
        }
        match (chooser, action) {
            (Some(chooser), Action::SendKeys { keys }) if keyboard::chord_names(keys).is_none() => {
                return self.choose_files(chooser, keys).await;
            }
            (Some(chooser), Action::TypeText { text }) => return self.choose_files(chooser, text).await,
            // A model that cannot see it may wait for it to appear.
            (chooser, Action::Wait { .. }) if self.context.state().wording == Wording::Pixels => {
                self.context.state().file_chooser = chooser;
            }
            // In the page, it might close the dialog that holds the file field.
            (Some(_), _) if pixels::Keys::of(action)?.is_some_and(|keys| keys.is("Escape")) => {
                return Ok("Closed the file chooser.".into());
            }
            _ => {}
        }
        let done = match *action {
            Action::GoToUrl { ref url } => self.go_to(url).await?,
            Action::GoBack => self.go_back().await?,
            Action::GoForward => self.go_forward().await?,
            Action::Reload => self.reload().await?,
            Action::OpenTab { ref url } => self.open_tab(url).await?,
            Action::SwitchTab { tab_id } => self.switch_tab(tab_id)?,
            Action::CloseTab => self.close_tab().await?,
            Action::ClickElement { index, click } => {
                let target = self.target(index)?;
                pointer::click_element(self, &target, click).await?
            }
            Action::Hover { index } => self.hover(&self.target(index)?).await?,
            Action::Drag { index, target_index } => {
                self.drag(&self.target(index)?, &self.target(target_index)?).await?
            }
            Action::ClickAt { x, y } => self.click_at(Point { x, y }).await?,
            Action::SendKeys { ref keys } => self.send_keys(keys).await?,
            Action::ScrollToText { ref text } => self.scroll_to_text(text).await?,
            Action::MouseClick { at, button, count, ref held } => {
                self.mouse_click(at, button, count, held).await?
            }
            Action::MouseMove(to) => self.mouse_move(to).await?,
            Action::MouseDown { at, button } => self.mouse_down(at, button).await?,
            Action::MouseUp { at, button } => self.mouse_up(at, button).await?,
            Action::MouseDrag { ref path, ref held } => self.mouse_drag(path, held).await?,
            Action::MouseWheel { at, right, down, ref held } => {
                self.mouse_wheel(at, Point { x: right, y: down }, held).await?
            }
            Action::TypeText { ref text } => self.type_plainly(text).await?,
            Action::PressKeys { ref keys, times, seconds } => self.press_keys(keys, times, seconds).await?,
            Action::Zoom { .. } => unreachable!("a zoom is answered before any dialog is dismissed"),
            // These wait in their own time.
            Action::ScrollDown(scroll) => return self.scroll(ScrollDirection::Below, scroll).await,
            Action::ScrollUp(scroll) => return self.scroll(ScrollDirection::Above, scroll).await,
            Action::InputText { index, ref text } => {
                return self.input_text(&self.target(index)?, text).await;
            }
            Action::SelectDropdownOption { index, ref text } => {
                return self.select(&self.target(index)?, text).await;
            }
            Action::GetDropdownOptions { index } => return self.options(&self.target(index)?).await,
            Action::Wait { seconds } => return self.wait(seconds).await,
        };
        self.settle(Duration::ZERO).await?;
        if pixels::may_open_pop_up(action) {
            self.replace_pop_up().await?;
        }
        Ok(done)
    }

    fn note_typed(&self, text: &str) {
        self.context.state().typed += &text.to_lowercase();
    }

    async fn wait(&mut self, seconds: f64) -> SessionResult<String> {
        let seconds = if seconds > 0.0 { seconds.min(LONGEST_WAIT_SECONDS) } else { 0.0 };
        self.settle(Duration::from_secs_f64(seconds)).await?;
        Ok(format!("Waited {seconds} s."))
    }

    fn target(&self, index: u32) -> SessionResult<Target> {
        let state = self.context.state();
        let known = state.current().and_then(|tab| Some((tab, self.views.get(&tab.id)?)));
        let Some((tab, (handle, label), document)) =
            known.and_then(|(tab, view)| Some((tab, view.handles.get(&index)?, &view.document)))
        else {
            return refuse(format!(
                "There is no element [{index}]. Use an index from the newest observation."
            ));
        };
        if tab.main_world().is_none_or(|world| world.id() != document) {
            return refuse(format!(
                "Element [{index}] is gone: another page has loaded since. Use an index from the next observation."
            ));
        }
        let label: String = label.chars().take(LONGEST_NAME).collect();
        let name = if label.is_empty() { format!("[{index}]") } else { format!("[{index}] \"{label}\"") };
        Ok(Target { handle: handle.clone(), name })
    }
}
