//! `cost lessons`, and the programs that it writes.

use std::fs;

use cost_programs::lessons;

use crate::{assert_in_order, cost, cost_in};

#[test]
fn the_list_names_every_lesson_and_each_has_all_its_parts() {
    let list = cost("lessons", "").out;
    for lesson in lessons() {
        assert_in_order(&list, &[lesson.name, lesson.title, lesson.programs().next().unwrap().0]);
        let parts = [lesson.title, lesson.read, lesson.predict, lesson.edit, lesson.explain];
        assert_in_order(lesson.guide, &parts);
        assert!(lesson.predict.ends_with('?') && lesson.slow().contains("init("));
    }
    let bundled = cost_programs::paths().filter(|path| path.starts_with("lessons/"));
    assert_eq!(lessons().map(|lesson| lesson.programs().count()).sum::<usize>(), bundled.count());
}

#[test]
fn nothing_that_is_there_is_written_over() {
    let home = tempfile::tempdir().unwrap();
    let (write, folder) =
        (|| cost_in(home.path(), &["lessons", "a/b"], ""), home.path().join("a/b"));
    assert_eq!(write().status, Some(0));
    let (edited, lost, link) =
        (folder.join("calls_slow.b"), folder.join("calls.md"), folder.join("dispatch.b"));
    fs::write(&edited, "mine").unwrap();
    [&lost, &link].into_iter().for_each(|file| fs::remove_file(file).unwrap());
    std::os::unix::fs::symlink("elsewhere", &link).unwrap();

    assert_in_order(
        &write().out,
        &["kept a/b/calls_slow.b", "kept a/b/dispatch.b", "Wrote 1 file "],
    );
    assert_eq!(fs::read_to_string(edited).unwrap(), "mine");
    assert!(lost.exists() && !folder.join("elsewhere").exists());
    assert_eq!(cost_in(&folder, &["lessons", "calls.md"], "").status, Some(2));
}

#[test]
fn all_of_a_lessons_programs_give_the_same_answer() {
    for lesson in lessons() {
        let answer = |(file, _)| cost(&format!("run {file}"), "").out;
        let answers: Vec<_> = lesson.programs().map(answer).collect();
        assert_eq!(answers[0].lines().count(), 1, "{}", lesson.name);
        assert!(answers.iter().all(|answer| *answer == answers[0]), "{answers:?}");
    }
}
