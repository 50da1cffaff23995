//! The image on its stage, and the ways to zoom and pan it.

use leptos::ev::{KeyboardEvent, MouseEvent, PointerEvent, WheelEvent};
use leptos::html;
use leptos::prelude::*;
use skilldock_viewmodel::zoom::{FIT_MARGIN, Placement, Point, Scene, Size};

pub const ZOOM_STEP: f64 = 1.25;
pub const CENTRE: Point = (0.0, 0.0);
const PAN_STEP: f64 = 60.0;
/// From here on, pixels are shown as squares.
const PIXELATED_SCALE: f64 = 3.0;

/// The area in which the image is zoomed and panned.
#[derive(Clone, Copy, Default)]
pub struct Stage {
    pub element: NodeRef<html::Div>,
    /// None until the image has loaded.
    pub image_size: RwSignal<Option<Size>>,
    /// None to fit, which the stylesheet keeps up as the dock is resized.
    pub placement: RwSignal<Option<Placement>>,
    pressed: StoredValue<Vec<(i32, Point)>>,
}

impl Stage {
    pub fn image_style(self) -> String {
        let Some((width, height)) = self.image_size.get() else { return "visibility: hidden".to_owned() };
        let ratio = width / height;
        let Some(Placement { scale, centre: (x, y) }) = self.placement.get() else {
            return format!(
                "aspect-ratio: {ratio}; \
                 width: min({width}px, 100cqw - {FIT_MARGIN}px, (100cqh - {FIT_MARGIN}px) * {ratio})"
            );
        };
        let rendering = if scale >= PIXELATED_SCALE { "pixelated" } else { "auto" };
        format!(
            "aspect-ratio: {ratio}; width: {}px; margin: {y}px 0 0 {x}px; image-rendering: {rendering}",
            width * scale
        )
    }

    fn change(self, change: impl FnOnce(Scene, Placement) -> Placement) {
        let Some((element, image)) = self.element.get_untracked().zip(self.image_size.get_untracked()) else { return };
        let scene = Scene { image, stage: (element.client_width().into(), element.client_height().into()) };
        self.placement.set(Some(change(scene, self.placement.get_untracked().unwrap_or_else(|| scene.fit()))));
    }

    pub fn zoom(self, factor: f64, at: Point) {
        self.change(|scene, from| scene.zoom(from, factor, at));
    }

    fn pan(self, by: Point) {
        self.change(|scene, from| scene.pan(from, by));
    }

    fn point(self, event: &MouseEvent) -> Point {
        let Some(area) = self.element.get_untracked().map(|element| element.get_bounding_client_rect()) else {
            return CENTRE;
        };
        let x = f64::from(event.client_x()) - area.left() - area.width() / 2.0;
        (x, f64::from(event.client_y()) - area.top() - area.height() / 2.0)
    }

    pub fn on_wheel(self, event: &WheelEvent) {
        event.prevent_default();
        let pixels = event.delta_y() * if event.delta_mode() == WheelEvent::DOM_DELTA_PIXEL { 1.0 } else { 30.0 };
        // A pinch on a trackpad comes as small turns of the wheel with Ctrl.
        let speed = if event.ctrl_key() { 0.01 } else { 0.002 };
        self.zoom((-pixels * speed).clamp(-0.5, 0.5).exp(), self.point(event));
    }

    pub fn on_press(self, event: &PointerEvent) {
        if let Some(element) = self.element.get_untracked().filter(|_| event.button() == 0) {
            _ = element.set_pointer_capture(event.pointer_id());
            self.pressed.write_value().push((event.pointer_id(), self.point(event)));
        }
    }

    pub fn on_move(self, event: &PointerEvent) {
        let mut pressed = self.pressed.write_value();
        let Some(moved) = pressed.iter_mut().find(|(id, _)| *id == event.pointer_id()) else { return };
        let new = self.point(event);
        let old = std::mem::replace(&mut moved.1, new);
        match pressed.iter().find(|(id, _)| *id != event.pointer_id()) {
            _ if old == new => {}
            Some(&(_, other)) => self.change(|scene, from| scene.pinch(from, old, new, other)),
            None => self.pan((new.0 - old.0, new.1 - old.1)),
        }
    }

    pub fn on_release(self, event: &PointerEvent) {
        self.pressed.try_update_value(|pressed| pressed.retain(|(id, _)| *id != event.pointer_id()));
    }

    pub fn on_keydown(self, event: &KeyboardEvent) {
        match event.key().as_str() {
            _ if event.ctrl_key() || event.meta_key() || event.alt_key() => return,
            "+" | "=" => self.zoom(ZOOM_STEP, CENTRE),
            "-" | "_" => self.zoom(1.0 / ZOOM_STEP, CENTRE),
            "0" => self.placement.set(None),
            "1" => self.placement.set(Some(Placement::ACTUAL_SIZE)),
            "ArrowLeft" => self.pan((PAN_STEP, 0.0)),
            "ArrowRight" => self.pan((-PAN_STEP, 0.0)),
            "ArrowUp" => self.pan((0.0, PAN_STEP)),
            "ArrowDown" => self.pan((0.0, -PAN_STEP)),
            _ => return,
        }
        event.prevent_default();
        event.stop_propagation();
    }
}
