//! What the relevance filter keeps from Act.

use std::io::Cursor;

use super::*;

/// The two blue buttons are one cluster, and the red link that lies between them belongs to another.
const INTERLEAVED: &str =
    "<style>a, button { position: absolute; width: 80px; height: 50px; top: 300px; border: 0 }
    button { background: #00f } a { background: #f00 }</style>
    <main><button style='left: 300px' onclick=\"out.textContent = 'Code: K-1'\">Reveal</button>
    <button style='left: 500px'>Hide</button></main><p id=out></p>
    <nav><p>Legal matters</p><a href=imprint.html style='left: 400px'>Imprint</a></nav>";

/// How many pixels are plainly of one primary colour: 0 for red, 2 for blue.
fn pixels_of(jpeg: &[u8], channel: usize) -> usize {
    let pixels = zune_jpeg::JpegDecoder::new(Cursor::new(jpeg)).decode().unwrap();
    let is_pure =
        |pixel: &&[u8]| (0..3).all(|at| if at == channel { pixel[at] > 230 } else { pixel[at] < 20 });
    pixels.chunks(3).filter(is_pure).count()
}

fn keeping_only_reveal() -> FakeModel {
    FakeModel::start(|request| {
        Reply::text(&if role(request) == Role::Filter {
            keep_only(request, "Reveal")
        } else {
            usual(request)
        })
    })
}

#[test]
fn a_dropped_cluster_reaches_act_neither_as_text_nor_in_the_picture() {
    let model = keeping_only_reveal();
    let workspace = workspace(&model);
    workspace.add_task("t", "", INTERLEAVED);
    workspace.eval(&[]).exits(0);
    assert_eq!(workspace.result("t")["answer"], "K-1");

    let [planning, filter, act] =
        [Role::Planning, Role::Filter, Role::Act].map(|role| asked(&model, role).remove(0));
    for words in ["Imprint", "Legal matters"] {
        assert!(filter.text().contains(words) && !act.text().contains(words), "{}", act.text());
    }
    assert!(act.find("Hide").is_some());
    let (whole, excerpt) = (&planning.images()[0], &act.images()[0]);
    assert!(pixels_of(whole, 0) > 1000 && pixels_of(excerpt, 2) > 1000);
    assert_eq!(pixels_of(excerpt, 0), 0);
}

#[test]
fn a_filter_that_fails_keeps_everything() {
    let model = FakeModel::start(|request| match role(request) {
        Role::Planning if section(request, "Last step").is_empty() => {
            Reply::text(&plan("none", "no", "ongoing", &section(request, "Task")))
        }
        Role::Filter if request.text().contains("<down>") => Reply::error(503, "down", "Down."),
        Role::Filter if request.text().contains("<full>") => {
            Reply::error(400, "context_length_exceeded", "Long.")
        }
        Role::Filter => Reply::text("Hard to say."),
        _ => Reply::text(&usual(request)),
    });
    let workspace = workspace(&model);
    let ids = ["down", "full", "vague"];
    for id in ids {
        workspace.add_task(id, "", PAGE);
    }
    workspace.eval(&[]).exits(0).logs("the relevance filter failed");

    assert!(ids.iter().all(|id| workspace.result(id)["answer"] == "K-1"));
    assert!(asked(&model, Role::Act).iter().all(|act| act.find("Imprint").is_some()));
}

#[test]
fn clusters_that_lie_far_apart_are_packed_together() {
    const CORNERS: &str = "<style>body > * { position: absolute } a, button { display: block; width: 80px; height: 50px; border: 0 }
        button { background: #00f } a { background: #f00 }</style>
        <header style='top: 0; left: 0'><button onclick=\"out.textContent = 'Code: K-1'\">Reveal</button></header>
        <nav style='top: 500px; left: 600px'><a href=imprint.html>Imprint</a></nav>
        <footer style='top: 1000px; left: 1150px'><button>Reveal more</button></footer><p id=out style='top: 300px'></p>";
    let model = keeping_only_reveal();
    let workspace = workspace(&model);
    workspace.add_task("t", "", CORNERS);
    workspace.eval(&[]).exits(0);
    let [whole, packed] =
        [Role::Planning, Role::Act].map(|role| asked(&model, role).remove(0).images().remove(0));
    let area = |jpeg: &[u8]| imagesize::blob_size(jpeg).map(|size| size.width * size.height).unwrap();
    assert!(area(&packed) * 10 < area(&whole), "{} of {}", area(&packed), area(&whole));
    assert!(pixels_of(&packed, 2) * 10 > pixels_of(&whole, 2) * 7 && pixels_of(&packed, 0) == 0);
}
