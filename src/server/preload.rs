//! Start pages that load while a trainer still plays the episode before them.

use std::sync::Arc;

use tokio::sync::OwnedSemaphorePermit;
use tokio_util::task::AbortOnDropHandle;

use super::lobby::Lobby;
use crate::env::Episode;

/// For each connection. One alone would not be ready after an episode of a step or two.
pub const MOST_PRELOADS: usize = 2;

/// A task, by its index among the tasks, and a seed.
pub type Instance = (usize, u64);

/// It is no attempt until a reset takes it, and dropping it leaves nothing.
pub struct Preload {
    instance: Instance,
    loading: AbortOnDropHandle<Option<Episode>>,
    _room: OwnedSemaphorePermit,
}

impl Preload {
    /// `None` if anything went wrong, which an ordinary reset then meets again and records.
    pub async fn episode(self) -> Option<Episode> {
        self.loading.await.ok()?
    }
}

/// Those of one connection.
#[derive(Default)]
pub struct Preloads(Vec<Preload>);

impl Preloads {
    pub fn take(&mut self, instance: Instance) -> Option<Preload> {
        self.0.iter().position(|it| it.instance == instance).map(|index| self.0.remove(index))
    }

    /// Keeps or begins those of the `upcoming` instances, as far as there is room, and drops the rest.
    pub fn expect(&mut self, lobby: &Arc<Lobby>, upcoming: &[Instance]) {
        let kept = Vec::from_iter(upcoming.iter().map(|&instance| (instance, self.take(instance))));
        self.0.clear();
        let begin = |instance @ (task, seed): Instance| {
            let room = Arc::clone(&lobby.preload_room).try_acquire_owned().ok()?;
            let lobby = Arc::clone(lobby);
            let loading = tokio::spawn(async move {
                lobby.stopping.run_until_cancelled(lobby.driver.preload(&lobby.tasks[task], seed)).await?
            });
            Some(Preload { instance, loading: AbortOnDropHandle::new(loading), _room: room })
        };
        self.0.extend(kept.into_iter().filter_map(|(instance, kept)| kept.or_else(|| begin(instance))));
    }
}
