//! Going on without images that the model cannot take.

use skilldock_protocol::{Block, InputItem, Turn};

use super::Run;

pub(super) const NO_IMAGES: u64 = u64::MAX;
const CANNOT_SEE: &str = "This model cannot see images, so it got a note in place of each.";

impl Run {
    /// The person is told once after each image, and not in every later turn.
    pub(super) async fn withdraw_images(&mut self) {
        self.images_from_seq = NO_IMAGES;
        let was_told = |turn: &&Turn| {
            turn.blocks.iter().any(|block| matches!(block, Block::Notice { message } if message == CANNOT_SEE))
        };
        if self.record.live_turns().iter().rev().take_while(|turn| !was_told(turn)).any(has_image) {
            self.record.notice(CANNOT_SEE.to_owned()).await;
        }
    }

    /// One bad image in the history must not cost the new message its own, so earlier ones go first.
    pub(super) async fn follow_image_refusal(&mut self, service_said: &str) {
        if !self.plan.model.supports_images(&self.plan.model_name) {
            return self.withdraw_images().await;
        }
        let running_seq = self.record.running_seq();
        let has_both = self
            .record
            .live_turns()
            .split_last()
            .is_some_and(|(running, earlier)| has_image(running) && earlier.iter().any(has_image));
        let (from_seq, which) = if has_both && self.images_from_seq < running_seq {
            (running_seq, "each earlier one")
        } else {
            (NO_IMAGES, "each")
        };
        self.images_from_seq = from_seq;
        let message = format!("The service refused an image, so the model got a note in place of {which}.");
        self.record.notice(message + service_said).await;
    }
}

fn has_image(turn: &Turn) -> bool {
    turn.message.input.items.iter().any(|item| matches!(item, InputItem::Image { .. }))
        || turn.result_images().next().is_some()
}
