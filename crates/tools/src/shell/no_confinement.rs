use std::io;

use tokio::process::Command;

use crate::Permissions;

/// There is none on this system.
pub(super) enum Confinement {}

impl Confinement {
    pub fn prepare(_: &Permissions) -> Result<Self, &'static str> {
        Err("only Linux can confine it")
    }

    pub fn enter(self, _: &Permissions, _: &mut Command) -> io::Result<()> {
        match self {}
    }
}
