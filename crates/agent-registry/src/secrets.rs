//! What tools must be kept from.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use skilldock_base::process::TOKEN_VARIABLE;
use skilldock_config::{ChatConfig, McpServerConfig, resolve_path};
use skilldock_protocol::{VENDORS, Vendor};

use crate::AgentRegistry;

const OWN_VARIABLES: [&str; 2] = [TOKEN_VARIABLE, "HF_TOKEN"];

impl AgentRegistry {
    /// The data folder, the config and every key file.
    pub fn private_paths(&self) -> Vec<PathBuf> {
        let config_file = &self.paths.config_file;
        // A config given with --config may lie in any folder, such as a project's.
        let own_folder = config_file.parent().filter(|folder| folder.ends_with("skilldock")).map(Path::to_path_buf);
        let mut paths = BTreeSet::from([self.paths.data_dir.clone(), config_file.clone()]);
        paths.extend(own_folder);
        let agents = self.agents();
        let key_files = agents.iter().filter_map(|agent| agent.chat.as_ref()?.api_key_file.as_deref());
        paths.extend(key_files.filter(|file| !file.trim().is_empty()).map(resolve_path));
        paths.extend(agents.iter().flat_map(|agent| &agent.chat).flat_map(ChatConfig::secret_files).map(resolve_path));
        paths.extend(self.mcp_servers().values().flat_map(McpServerConfig::secret_files).map(resolve_path));
        paths.into_iter().collect()
    }

    /// The names of the variables that hold a token or a key.
    pub fn secret_variables(&self) -> Vec<String> {
        let state = self.state();
        let mut names: BTreeSet<&str> =
            OWN_VARIABLES.into_iter().chain(VENDORS.iter().flat_map(vendor_secrets)).collect();
        names.extend(state.agents.iter().filter_map(|agent| agent.chat.as_ref()?.api_key_env.as_deref()));
        names.extend(state.agents.iter().flat_map(|agent| &agent.chat).flat_map(ChatConfig::secret_variables));
        names.extend(state.loaded.config.mcp_servers.values().flat_map(McpServerConfig::secret_variables));
        names.into_iter().map(str::to_owned).collect()
    }
}

fn vendor_secrets(vendor: &Vendor) -> impl Iterator<Item = &'static str> {
    vendor.key_variables.iter().copied().chain(vendor.token_variable).chain(vendor.headers_variable)
}
