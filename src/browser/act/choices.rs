//! Listing and choosing options.

use std::time::Duration;

use serde::Deserialize;
use serde_json::json;

use super::fields::quote;
use super::{Target, keyboard};
use crate::browser::error::{SessionError, SessionResult, unless_gone};
use crate::browser::session::Session;
use crate::browser::world::ElementHandle;
use crate::types::Click;

#[derive(Deserialize)]
#[serde(tag = "next", rename_all = "lowercase")]
enum Choice {
    Done {
        label: String,
    },
    Type {
        label: String,
    },
    Click {
        label: String,
        id: u32,
    },
    /// The list has no such option yet, and a search field with the focus.
    Search {
        held: String,
    },
}

impl Session {
    pub(super) async fn options(&mut self, target: &Target) -> SessionResult<String> {
        let listed = async {
            self.open_list(&target.handle).await?;
            target.handle.call::<String>("options", &[]).await
        };
        let options = target.cannot("list the options of", listed.await)?;
        Ok(format!("The options of {} are:\n{options}", target.name))
    }

    pub(super) async fn select(&mut self, target: &Target, text: &str) -> SessionResult<String> {
        let Target { handle: list, name } = target;
        let shown = async || unless_gone(list.call::<String>("shownChoice", &[]).await);
        let before = shown().await?;
        let label = match target.cannot("choose from", self.find_option(list, text).await)? {
            Choice::Type { label } => return self.type_into(target, &label, Click::PLAIN).await,
            Choice::Done { label } => self.verify(target, &label).await.map(|_| label)?,
            Choice::Click { label, id } => {
                target.cannot("choose from", self.click_option(&list.sibling(id)).await)?;
                let (after, has_label) =
                    (shown().await?, |shown: &Option<String>| shown.as_ref().map(|it| it.contains(&label)));
                if let Some(same) =
                    after.as_ref().filter(|it| after == before && !it.is_empty() && !it.contains(&label))
                {
                    return Ok(format!(
                        "Clicked the option {} of {name}, which still shows {}.",
                        quote(&label),
                        quote(same)
                    ));
                }
                // In a list of several choices, a click on one that was chosen has taken it away.
                if (has_label(&before), has_label(&after)) == (Some(true), Some(false))
                    && let Choice::Click { id, .. } =
                        target.cannot("choose from", self.find_option(list, &label).await)?
                {
                    target.cannot("choose from", self.click_option(&list.sibling(id)).await)?;
                }
                label
            }
            Choice::Search { .. } => {
                return Err(SessionError::Unexpected("a list asked for a second search".into()));
            }
        };
        Ok(format!("Selected {} in {name}.", quote(&label)))
    }

    async fn click_option(&mut self, option: &ElementHandle) -> SessionResult<()> {
        // The options are no notices that came and went.
        option.world.call::<()>("forgetPassingText", json!([])).await?;
        self.click_and_settle(option).await
    }

    async fn open_list(&mut self, list: &ElementHandle) -> SessionResult<()> {
        for _ in 0..2 {
            if !list.call::<bool>("isClosedList", &[]).await? {
                break;
            }
            self.click_and_settle(list).await?;
            if !list.call::<bool>("hasShutList", &[]).await? {
                break;
            }
        }
        Ok(())
    }

    async fn find_option(&mut self, list: &ElementHandle, text: &str) -> SessionResult<Choice> {
        let choose = |may_search: bool| list.call("choose", &[text.into(), may_search.into()]);
        // An open list may cover its own control.
        match self.aim(list, false).await {
            Err(covered @ SessionError::Refused(_)) if !list.call::<bool>("isOpenList", &[]).await? => {
                return Err(covered);
            }
            aimed => unless_gone(aimed)?,
        };
        self.open_list(list).await?;
        let choice = choose(true).await?;
        let Choice::Search { held } = choice else { return Ok(choice) };
        self.type_text(&list.world.tab, text).await?;
        self.settle(Duration::ZERO).await?;
        if let Some(found) = unless_gone(choose(false).await)? {
            return Ok(found);
        }
        // The search is undone, so that the error can name the options that there are.
        for chord in ["Control+a", "Backspace"] {
            keyboard::press(&list.world.tab, chord).await?;
        }
        self.settle(Duration::ZERO).await?;
        let found = choose(false).await;
        if found.is_err() && !held.is_empty() {
            keyboard::insert_whole(&list.world.tab, &held).await?;
            self.settle(Duration::ZERO).await?;
        }
        found
    }
}
