//! The chat and the message that the command line asks for.

use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use skilldock_protocol::limits::{MAX_IMAGE_BYTES, MAX_INPUT_ITEMS, MAX_MESSAGE_BYTES};
use skilldock_protocol::{AgentId, InputItem, Name, NewSession, SessionId, TextInput, image_media_type};

use crate::UsageError;
use crate::client::Client;
use crate::path_args::current_folder;

/// The longest prompt, as UTF-16 with CRLF and a byte order mark.
const MAX_PIPED_BYTES: usize = 4 * MAX_MESSAGE_BYTES + 2;

#[derive(clap::Args)]
pub struct MessageArgs {
    /// What to ask; `-` or none reads it from standard input
    prompt: Option<String>,
    /// The agent's id [default: the first]
    #[arg(long, value_name = "ID")]
    agent: Option<String>,
    /// Start with this preset's skills and modes [default: the agent's default]
    #[arg(long, value_name = "NAME")]
    preset: Option<String>,
    /// Put this skill before the model [repeatable]
    #[arg(long, value_name = "NAME")]
    skill: Vec<String>,
    /// Attach a PNG, JPEG, GIF or WebP image [repeatable]
    #[arg(long, value_name = "FILE")]
    image: Vec<PathBuf>,
}

pub struct Message {
    pub session: NewSession,
    text: String,
    skills: Vec<String>,
    images: Vec<Image>,
}

struct Image {
    name: String,
    bytes: Vec<u8>,
}

impl Message {
    pub fn read(args: MessageArgs) -> Result<Self> {
        let items = args.skill.len() + args.image.len();
        ensure!(items <= MAX_INPUT_ITEMS, "a message may have {MAX_INPUT_ITEMS} skills and images, not {items}");
        let images = args.image.iter().map(|path| Image::read(path)).collect::<Result<_>>()?;
        let text = match args.prompt {
            Some(prompt) if prompt != "-" => prompt,
            None if io::stdin().is_terminal() => return Err(no_prompt()),
            _ => piped_prompt()?,
        };
        if text.trim().is_empty() && items == 0 {
            return Err(no_prompt());
        }
        let here = current_folder()?;
        let here = here.to_str().context("the current folder's path is not UTF-8")?;
        let session = NewSession {
            agent_id: args.agent.map(AgentId::from),
            working_dir: Some(here.into()),
            preset: args.preset.map(Name::from),
        };
        Ok(Self { session, text, skills: args.skill, images })
    }

    /// Images are uploaded first, since a few would not fit in one frame.
    pub async fn input(&self, client: &Client, session_id: &SessionId) -> Result<TextInput> {
        let mut items: Vec<InputItem> =
            self.skills.iter().map(|name| InputItem::Skill { name: name.clone(), path: None }).collect();
        for Image { name, bytes } in &self.images {
            let digest = client.attach(session_id, bytes.clone()).await?.digest;
            items.push(InputItem::Image { name: name.clone(), data: None, digest: Some(digest.into()) });
        }
        Ok(TextInput { text: self.text.clone(), items, ..TextInput::default() })
    }
}

impl Image {
    fn read(path: &Path) -> Result<Self> {
        let shown = path.display();
        let bytes = File::open(path)
            .and_then(|file| read_just_past(file, MAX_IMAGE_BYTES))
            .with_context(|| format!("cannot read the image {shown}"))?;
        ensure!(image_media_type(&bytes).is_some(), "{shown} is not a PNG, JPEG, GIF or WebP image");
        ensure!(bytes.len() <= MAX_IMAGE_BYTES, "{shown} is too large: an image may have {} MB", MAX_IMAGE_BYTES >> 20);
        Ok(Self { name: path.file_name().unwrap_or_default().to_string_lossy().into_owned(), bytes })
    }
}

fn no_prompt() -> anyhow::Error {
    UsageError("there is no prompt; give it as an argument, or on standard input".into()).into()
}

fn piped_prompt() -> Result<String> {
    let bytes = read_just_past(io::stdin(), MAX_PIPED_BYTES).context("cannot read standard input")?;
    ensure!(bytes.len() <= MAX_PIPED_BYTES, "the prompt is too long: it may have {} MB", MAX_MESSAGE_BYTES >> 20);
    let text = skilldock_base::text::decode(&bytes).into_text().context("standard input is not text")?;
    Ok(text.replace("\r\n", "\n").trim_end().to_owned())
}

fn read_just_past(source: impl Read, limit: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}
