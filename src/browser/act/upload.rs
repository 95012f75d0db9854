//! Attaching files, which `page/files.js` makes up.

use std::time::Duration;

use serde_json::json;

use super::Target;
use super::fields::quote;
use crate::browser::context::FileChooser;
use crate::browser::error::{SessionError, SessionResult, refuse, unless_gone};
use crate::browser::session::Session;
use crate::browser::world::ElementHandle;

impl Session {
    /// To a file field.
    pub(super) async fn attach(&mut self, target: &Target, names: &str) -> SessionResult<String> {
        target.cannot("attach to", self.aim(&target.handle, false).await)?;
        let attached = self.attach_to(&target.handle, names).await;
        target.cannot("attach to", attached)
    }

    /// Through whatever opens a file chooser, or takes a drop.
    pub(super) async fn upload(&mut self, target: &Target, names: &str) -> SessionResult<String> {
        target.cannot("upload through", self.click_and_settle(&target.handle).await)?;
        if let Some(chooser) = self.take_file_chooser() {
            return self.choose_files(chooser, names).await;
        }
        if let Some(dropped) =
            unless_gone(target.handle.call::<Option<Vec<String>>>("dropFiles", &[names.into()]).await)?
                .flatten()
        {
            self.settle(Duration::ZERO).await?;
            return Ok(format!("Dropped {} onto {}.", quote(&dropped.join(", ")), target.name));
        }
        // The name may be meant as text, for a field that the click has brought up.
        match self.type_at_focus(target, names).await {
            Err(SessionError::Refused(_)) => {
                refuse(format!("{} was clicked, but opened no file chooser and took no text.", target.name))
            }
            typed => typed,
        }
    }

    pub(super) fn take_file_chooser(&self) -> Option<FileChooser> {
        self.context.state().file_chooser.take()
    }

    pub(super) async fn choose_files(&mut self, chooser: FileChooser, names: &str) -> SessionResult<String> {
        let tab = self.tab().await?;
        let world = self.world_of(&tab.cdp, &chooser.frame_id).await?;
        let id = world.hand_over(chooser.backend_node_id, "adoptChooserField").await?;
        let id =
            serde_json::from_value(id).map_err(|_| SessionError::Lost("the file field is gone".into()))?;
        match self.attach_to(&ElementHandle { world, id, frame: None }, names).await {
            Err(SessionError::Refused(why)) => refuse(format!("The file chooser was closed: {why}")),
            attached => attached,
        }
    }

    /// Nothing is read back, since most uploaders empty their field once they have the files.
    async fn attach_to(&mut self, field: &ElementHandle, names: &str) -> SessionResult<String> {
        let attached: Vec<String> = field.call("attach", &[json!(names)]).await?;
        self.settle(Duration::ZERO).await?;
        Ok(match attached.as_slice() {
            [] => "Cleared the file field.".into(),
            names => format!("Attached {}.", quote(&names.join(", "))),
        })
    }
}
