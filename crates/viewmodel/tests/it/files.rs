use skilldock_viewmodel::files::{new_file_href, size, split};
use skilldock_viewmodel::zoom::{Placement, Scene};

#[test]
fn sizes_take_the_unit_that_keeps_them_short() {
    let sizes = [0, 999, 1000, 1536, 10_240, 1_048_575, 5 << 30].map(size);
    assert_eq!(sizes, ["0 B", "999 B", "1.0 KB", "1.5 KB", "10 KB", "1.0 MB", "5.0 GB"]);
}

#[test]
fn paths_split_and_new_names_stay_in_their_folder() {
    assert_eq!(["/a/b/", "/a", "/", "a"].map(split), [("/a", "b"), ("/", "a"), ("/", "/"), (".", "a")]);
    assert!(new_file_href("/a", "docs/b.md").is_ok());
    for name in [" ", "/etc", "b/", "../b"] {
        assert!(new_file_href("/a", name).is_err(), "{name}");
    }
}

#[test]
fn an_image_is_fitted_zoomed_about_a_point_and_never_lost() {
    let scene = Scene { image: (800.0, 400.0), stage: (424.0, 600.0) };
    assert_eq!(scene.fit().scale, 0.5);
    assert_eq!(Scene { image: (16.0, 16.0), ..scene }.fit(), Placement::ACTUAL_SIZE);
    assert_eq!(scene.zoom(scene.fit(), 2.0, (100.0, -50.0)), Placement { scale: 1.0, centre: (-100.0, 50.0) });
    assert_eq!(scene.pinch(scene.fit(), (50.0, 0.0), (150.0, 0.0), (-50.0, 0.0)).scale, 1.0);
    assert_eq!(scene.pan(scene.fit(), (9000.0, 0.0)).centre, (364.0, 0.0));
}
