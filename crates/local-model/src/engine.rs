//! Runs answers one at a time, off the async runtime, and holds the model only while it is in use.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Weak};
use std::thread;
use std::time::Duration;

use async_trait::async_trait;
use parking_lot::{Condvar, Mutex, MutexGuard};
use serde_json::json;
use skilldock_agent::{Ending, Model, ModelEvent, ModelFailure, ModelRequest};
use skilldock_protocol::{ApiError, ErrorCode};
use tokio::sync::{mpsc, oneshot};

use crate::catalog::{Size, TOKENIZER};
use crate::chat::{Chat, prompt_text};
use crate::generate::{Listener, Stop, generate};
use crate::llama::Llama;
use crate::store::ModelStore;

const IDLE_LIMIT: Duration = Duration::from_secs(5 * 60);
const LOADING: &str = "Loading the model…";

pub struct LocalModel {
    pub store: Arc<ModelStore>,
    pub engine: Arc<Engine>,
    pub max_output_tokens: usize,
}

#[derive(Default)]
pub struct Engine {
    slot: Mutex<Slot>,
    slot_used: Condvar,
    /// Answers that hold the slot or wait for it.
    queued: AtomicUsize,
    /// Outside the slot, so that a prompt that is too long is refused without waiting for it.
    chat: Mutex<(PathBuf, Weak<Chat>)>,
}

#[derive(Default)]
struct Slot {
    loaded: Option<Loaded>,
    uses: u64,
}

struct Loaded {
    id: &'static str,
    llama: Llama,
    chat: Arc<Chat>,
}

struct Job {
    size: &'static Size,
    folder: PathBuf,
    request: ModelRequest,
    max_output_tokens: usize,
    listener: Listener,
}

#[async_trait]
impl Model for LocalModel {
    fn supports_tools(&self, _model_name: &str) -> bool {
        false
    }

    fn supports_images(&self, _model_name: &str) -> bool {
        false
    }

    async fn answer(&self, request: &ModelRequest, events: mpsc::Sender<ModelEvent>) -> Result<Ending, ModelFailure> {
        let size = Size::named(&request.model_name)?;
        let found = self.store.find(size).ok_or_else(|| {
            let message = format!("{} is not on this machine yet. Download it in the chat or in Settings.", size.id);
            ApiError::new(ErrorCode::ModelUnreachable, message)
        })?;
        let job = Job {
            size,
            folder: found.folder,
            request: request.clone(),
            max_output_tokens: self.max_output_tokens,
            listener: Listener(events),
        };
        let (reply, outcome) = oneshot::channel();
        let engine = self.engine.clone();
        let internal = |why: String| ApiError::new(ErrorCode::Internal, format!("The built-in model {why}."));
        let thread = thread::Builder::new().name("built-in model".into());
        thread
            .spawn(move || engine.serve(job, reply))
            .map_err(|error| internal(format!("could not start: {error}")))?;
        match outcome.await {
            Ok(Ok(ending)) => Ok(ending),
            Ok(Err(Stop::Refused(error))) => Err(error.into()),
            Ok(Err(Stop::Damaged(why))) => Err(damaged(size, &why).into()),
            Ok(Err(Stop::Cancelled)) => Err(internal("was stopped".into()).into()),
            Err(_) => Err(internal("crashed. The server's log says why".into()).into()),
        }
    }
}

impl Engine {
    /// Frees a size whose files have changed, once any answer under way has ended.
    pub fn unload(self: &Arc<Self>, size: &'static Size) {
        // The next answer then reads its tokenizer anew, and with it the weights.
        *self.chat.lock() = Default::default();
        let engine = self.clone();
        thread::spawn(move || drop(engine.slot.lock().loaded.take_if(|loaded| loaded.id == size.id)));
    }

    fn serve(&self, job: Job, reply: oneshot::Sender<Result<Ending, Stop>>) {
        let (chat, prompt) = match self.read(&job) {
            Ok(read) => read,
            Err(stop) => {
                let _ = reply.send(Err(stop));
                return;
            }
        };
        let (queued, is_first) = Queued::join(&self.queued);
        if !is_first {
            // A closed listener is noticed again when its turn comes.
            let _ = job.listener.progress("Waiting for the model to finish another answer…");
        }
        let mut slot = self.slot.lock();
        let outcome = answer(&mut slot, chat, &prompt, &job);
        // The caller reads events until their sender is gone.
        drop((job, queued));
        let _ = reply.send(outcome);
        self.unload_when_idle(slot);
    }

    fn read(&self, job: &Job) -> Result<(Arc<Chat>, Vec<u32>), Stop> {
        let chat = match self.known_chat(&job.folder) {
            Some(chat) => chat,
            None => {
                job.listener.progress(LOADING)?;
                let loaded = Chat::load(&job.folder.join(TOKENIZER));
                let chat = Arc::new(loaded.map_err(|why| Stop::Damaged(format!("{TOKENIZER}: {why}")))?);
                self.known_chat(&job.folder).unwrap_or_else(|| {
                    *self.chat.lock() = (job.folder.clone(), Arc::downgrade(&chat));
                    chat
                })
            }
        };
        let prompt = chat.prompt(&job.request).map_err(Stop::Refused)?;
        let body = json!({ "model": job.size.id, "prompt": prompt_text(&job.request) });
        job.listener.send(ModelEvent::Request { url: "builtin".into(), body })?;
        Ok((chat, prompt))
    }

    fn known_chat(&self, folder: &Path) -> Option<Arc<Chat>> {
        let known = self.chat.lock();
        known.1.upgrade().filter(|_| known.0 == folder)
    }

    fn unload_when_idle(&self, mut slot: MutexGuard<'_, Slot>) {
        slot.uses += 1;
        let uses = slot.uses;
        self.slot_used.notify_all();
        self.slot_used.wait_while_for(&mut slot, |slot| slot.uses == uses, IDLE_LIMIT);
        // The time may have run out while another answer held the slot.
        if slot.uses == uses {
            slot.loaded = None;
        }
    }
}

fn answer(slot: &mut Slot, chat: Arc<Chat>, prompt: &[u32], job: &Job) -> Result<Ending, Stop> {
    job.listener.check()?;
    // It is out of the slot while it runs, so that a panic or a fault leaves nothing half done there.
    let mut loaded = match slot.loaded.take().filter(|loaded| Arc::ptr_eq(&loaded.chat, &chat)) {
        Some(loaded) => loaded,
        None => {
            job.listener.progress(LOADING)?;
            Loaded { id: job.size.id, llama: Llama::load(&job.folder).map_err(Stop::Damaged)?, chat }
        }
    };
    let outcome = generate(&mut loaded.llama, &loaded.chat, prompt, job.max_output_tokens, &job.listener);
    if !matches!(outcome, Err(Stop::Damaged(_))) {
        slot.loaded = Some(loaded);
    }
    outcome
}

fn damaged(size: &Size, why: &str) -> ApiError {
    let id = size.id;
    let message =
        format!("The files of {id} are damaged or unreadable ({why}). Remove it in Settings and get it again.");
    ApiError::new(ErrorCode::ModelError, message)
}

struct Queued<'a>(&'a AtomicUsize);

impl<'a> Queued<'a> {
    /// Also tells whether the queue was empty.
    fn join(count: &'a AtomicUsize) -> (Self, bool) {
        (Self(count), count.fetch_add(1, Ordering::SeqCst) == 0)
    }
}

impl Drop for Queued<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Ordering::SeqCst);
    }
}
