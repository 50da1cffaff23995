//! Who has the data folder, as other processes may learn it.
//!
//! A record outlives a crash, and the folder's own lock is taken before the next record is written. So a record
//! has a lock of its own, taken once it is whole, and counts only while that is held.

use std::fs::{self, File};
use std::io::{self, Write};
use std::net::SocketAddr;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::data_folder::{is_locked, private_file};

pub(crate) const RECORD_FILE: &str = "holder.json";
pub(crate) const RECORD_LOCK_FILE: &str = "holder.lock";

#[derive(Serialize, Deserialize)]
#[serde(tag = "command", rename_all = "snake_case")]
pub enum Holder {
    Serve(Endpoint),
    /// It lets go when its turn ends.
    Exec,
}

/// How a program on this machine reaches a server.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Endpoint {
    pub address: SocketAddr,
    /// Good for this run of the server alone.
    pub token: String,
    pub config_file: String,
}

/// The record stands until this is dropped.
pub struct Announcement {
    record: PathBuf,
    _lock: File,
}

impl Holder {
    pub(crate) fn of(data_dir: &Path) -> Option<Self> {
        let is_live = is_locked(&data_dir.join(RECORD_LOCK_FILE));
        is_live.then(|| serde_json::from_slice(&fs::read(data_dir.join(RECORD_FILE)).ok()?).ok())?
    }

    pub(crate) fn announce(&self, data_dir: &Path) -> io::Result<Announcement> {
        let record = data_dir.join(RECORD_FILE);
        let mut file = private_file(&record)?;
        file.set_len(0)?;
        file.write_all(&serde_json::to_vec(self)?)?;
        let lock = private_file(&data_dir.join(RECORD_LOCK_FILE))?;
        lock.lock()?;
        Ok(Announcement { record, _lock: lock })
    }
}

impl Drop for Announcement {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.record);
    }
}
