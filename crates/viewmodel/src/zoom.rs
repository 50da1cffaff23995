//! Where an image lies on its stage. Points are in pixels from the stage's centre.

/// A position in pixels from the stage's centre.
pub type Point = (f64, f64);
/// A width and a height in pixels.
pub type Size = (f64, f64);

/// What a fitted image leaves free, across both sides.
pub const FIT_MARGIN: f64 = 24.0;
const MAX_SCALE: f64 = 64.0;
const MIN_SCALE: f64 = 0.1;
/// Panning leaves this much of the image in sight.
const KEPT_IN_SIGHT: f64 = 48.0;

/// An image's scale, and where its centre lies.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Placement {
    pub scale: f64,
    pub centre: Point,
}

impl Placement {
    pub const ACTUAL_SIZE: Self = Self { scale: 1.0, centre: (0.0, 0.0) };
}

/// The sizes of an image and of its stage.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Scene {
    pub image: Size,
    pub stage: Size,
}

impl Scene {
    /// Shows the whole image, and never enlarges it.
    pub fn fit(self) -> Placement {
        let scale_for = |stage: f64, image: f64| (stage - FIT_MARGIN).max(1.0) / image;
        let scale = scale_for(self.stage.0, self.image.0).min(scale_for(self.stage.1, self.image.1)).min(1.0);
        Placement { scale, centre: (0.0, 0.0) }
    }

    /// Scales the image so that what is under `at` stays there.
    pub fn zoom(self, from: Placement, factor: f64, at: Point) -> Placement {
        let scale = (from.scale * factor).max(self.fit().scale.min(MIN_SCALE)).min(MAX_SCALE);
        let moved = |at: f64, centre: f64| at + (centre - at) * scale / from.scale;
        self.pan(Placement { scale, centre: (moved(at.0, from.centre.0), moved(at.1, from.centre.1)) }, (0.0, 0.0))
    }

    pub fn pan(self, from: Placement, by: Point) -> Placement {
        let within = |centre: f64, image: f64, stage: f64| {
            let side = image * from.scale;
            let reach = ((side + stage) / 2.0 - KEPT_IN_SIGHT.min(side)).max(0.0);
            centre.max(-reach).min(reach)
        };
        let x = within(from.centre.0 + by.0, self.image.0, self.stage.0);
        Placement { centre: (x, within(from.centre.1 + by.1, self.image.1, self.stage.1)), ..from }
    }

    /// Zooms and pans as one finger moves from `old` to `new` while the other rests on `other`.
    pub fn pinch(self, from: Placement, old: Point, new: Point, other: Point) -> Placement {
        let span = |point: Point| (point.0 - other.0).hypot(point.1 - other.1).max(1.0);
        let zoomed = self.zoom(from, span(new) / span(old), ((old.0 + other.0) / 2.0, (old.1 + other.1) / 2.0));
        self.pan(zoomed, ((new.0 - old.0) / 2.0, (new.1 - old.1) / 2.0))
    }
}
